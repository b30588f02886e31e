package dev.cuvee.minion.task;

import dev.cuvee.engine.work.MergeContext;
import dev.cuvee.proto.AttemptId;
import dev.cuvee.proto.FileRange;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.client.RangeSink;
import io.grpc.Channel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/** One attempt at a subtask, as its executor sees it. Every method is safe from any thread. */
public interface TaskContext extends MergeContext {
  /** What the task type's generator planned. */
  String payload();

  /** The segments to replace, in the order that the generator gave. */
  List<SegmentRecord> inputs();

  /** Streams ranges of the inputs' files to the sink, all in one call, and returns when done. */
  void fetch(List<FileRange> ranges, RangeSink sink) throws IOException;

  /** An empty folder, which is deleted when the attempt ends. */
  @Override
  Path scratchDir();

  /**
   * Hands over a finished segment file, which is uploaded in the background and then deleted.
   * Outputs are numbered in the order of these calls.
   */
  @Override
  void addOutput(Path file);

  /** Sets the text that the generator gets when it verifies the outputs. */
  void report(String report);

  /** What the controller knows this attempt by. */
  default AttemptId attemptId() {
    return AttemptId.getDefaultInstance();
  }

  /** Makes a call to the leading controller, and repeats it until a leader has answered. */
  default <T> T askController(Function<Channel, T> call) throws IOException {
    throw new IOException("This attempt runs without a controller");
  }
}
