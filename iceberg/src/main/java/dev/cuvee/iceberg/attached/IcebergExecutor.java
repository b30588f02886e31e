package dev.cuvee.iceberg.attached;

import dev.cuvee.format.table.TableConfig;
import dev.cuvee.iceberg.lake.LakeFiles;
import dev.cuvee.iceberg.rewrite.Rewriter;
import dev.cuvee.iceberg.rewrite.Workplace;
import dev.cuvee.minion.task.ControllerCalls;
import dev.cuvee.minion.task.TaskContext;
import dev.cuvee.minion.task.TaskExecutor;
import dev.cuvee.proto.InputObject;
import dev.cuvee.proto.LakeCommitRequest;
import dev.cuvee.proto.LakeFileRequest;
import dev.cuvee.proto.LakeJob;
import dev.cuvee.proto.LakeOutcome;
import dev.cuvee.proto.LakeResult;
import dev.cuvee.proto.LakeSurvey;
import dev.cuvee.proto.LakesGrpc;
import dev.cuvee.proto.client.SignedDownload;
import dev.cuvee.proto.client.SignedUpload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.LongConsumer;

/**
 * A minion's half of the work on an attached table. It holds no credentials: the controller
 * commits, and signs each request to S3.
 */
public final class IcebergExecutor implements TaskExecutor {
  @Override
  public String taskType() {
    return TableConfig.ATTACHED_TASK_TYPE;
  }

  @Override
  public void execute(TaskContext context) throws IOException {
    Calls calls = new Calls(context);
    LakeSurvey report =
        Step.of(context.payload()).isSurvey()
            ? calls.ask(lakes -> lakes.survey(context.attemptId()))
            : LakeSurvey.newBuilder().setOutcome(rewrite(context, calls)).build();
    context.report(Base64.getEncoder().encodeToString(report.toByteArray()));
  }

  private static LakeOutcome rewrite(TaskContext context, Calls calls) throws IOException {
    LakeJob job = calls.ask(lakes -> lakes.describe(context.attemptId()));
    if (job.getGroupsCount() == 0) {
      return LakeOutcome.getDefaultInstance();
    }
    AtomicLong rowsRead = new AtomicLong();
    LongConsumer progress =
        rows -> {
          context.checkCancelled();
          context.progress("Rewriting", rowsRead.addAndGet(rows), 0);
        };
    LakeResult result =
        Rewriter.run(
            job,
            new Workplace(
                new LakeFiles(calls),
                context.scratchDir(),
                context.parallelism(),
                context.memoryBudgetBytes(),
                progress));
    return calls.ask(
        lakes ->
            lakes.commit(
                LakeCommitRequest.newBuilder()
                    .setAttempt(context.attemptId())
                    .setResult(result)
                    .build()));
  }

  private record Calls(TaskContext context) implements LakeFiles.ObjectStore {
    /** A job lists each file's deletes, which can pass gRPC's usual limit. */
    private static final int LARGEST_JOB_BYTES = 256 << 20;

    <T> T ask(Function<LakesGrpc.LakesBlockingStub, T> call) throws IOException {
      return ControllerCalls.ask(
          context,
          channel ->
              LakesGrpc.newBlockingStub(channel).withMaxInboundMessageSize(LARGEST_JOB_BYTES),
          call);
    }

    @Override
    public void download(String location, long bytes, Path target) throws IOException {
      InputObject object = InputObject.newBuilder().setUri(location).setBytes(bytes).build();
      if (!SignedDownload.copy(
          object, () -> ask(lakes -> lakes.sign(request(location).build())), target)) {
        throw new IOException(location + " is missing, or is not the size that its manifest says");
      }
    }

    @Override
    public void upload(Path file, String location) throws IOException {
      SignedUpload.send(
          file, location, md5 -> ask(lakes -> lakes.sign(request(location).setMd5(md5).build())));
    }

    @Override
    public void delete(String location) throws IOException {
      var unused = ask(lakes -> lakes.discard(request(location).build()));
    }

    private LakeFileRequest.Builder request(String location) {
      return LakeFileRequest.newBuilder().setAttempt(context.attemptId()).setLocation(location);
    }
  }
}
