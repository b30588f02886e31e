package example;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.cuvee.minion.task.TaskContext;
import dev.cuvee.minion.task.TaskExecutor;
import dev.cuvee.proto.FileRange;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/** Hands a segment back unchanged, and reports its digest. */
public final class ChecksumExecutor implements TaskExecutor {
  @Override
  public String taskType() {
    return "ChecksumTask";
  }

  @Override
  public void execute(TaskContext context) throws IOException {
    SegmentRecord input = context.inputs().get(0);
    MessageDigest digest = digest(context.payload());
    Path copy = context.scratchDir().resolve("copy.parquet");
    FileRange whole =
        FileRange.newBuilder().setFile(input.getFile()).setLength(input.getBytes()).build();
    try (FileChannel file = FileChannel.open(copy, CREATE_NEW, WRITE)) {
      context.fetch(
          List.of(whole),
          (range, offset, bytes) -> {
            digest.update(bytes.duplicate());
            while (bytes.hasRemaining()) {
              file.write(bytes);
            }
            context.progress("Reading", 0, file.position());
          });
    }
    context.addOutput(copy);
    context.report(HexFormat.of().formatHex(digest.digest()));
  }

  private static MessageDigest digest(String algorithm) throws IOException {
    try {
      return MessageDigest.getInstance(algorithm);
    } catch (NoSuchAlgorithmException e) {
      throw new IOException(e);
    }
  }
}
