package dev.cuvee.minion.load;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.Json;
import dev.cuvee.format.ingest.BatchJob;
import dev.cuvee.format.ingest.BatchReport;
import dev.cuvee.format.ingest.BuiltSegment;
import dev.cuvee.format.ingest.FileFinder;
import dev.cuvee.format.ingest.FileWork;
import dev.cuvee.format.ingest.Origin;
import dev.cuvee.format.ingest.SegmentBuilder;
import dev.cuvee.format.ingest.SegmentNames;
import dev.cuvee.format.ingest.rows.InputFile;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.minion.task.TaskContext;
import dev.cuvee.minion.task.TaskExecutor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Builds a segment from each file of a {@link BatchJob}. The commit tells which of them are new.
 */
public final class FolderLoadExecutor implements TaskExecutor {
  /** The commit names each output, and must fit one gRPC message. */
  private static final int MAX_FILES = 20_000;

  private final AllowedFolders allowed;

  public FolderLoadExecutor(AllowedFolders allowed) {
    this.allowed = allowed;
  }

  @Override
  public String taskType() {
    return BatchJob.TASK_TYPE;
  }

  @Override
  public void execute(TaskContext context) throws IOException {
    BatchJob job = Json.readStrict(context.payload(), BatchJob.class);
    List<BuiltSegment> segments;
    try {
      segments = build(job, findInputs(job), context);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The minion is stopping");
    }
    segments.stream()
        .filter(segment -> segment.summary().rows() > 0)
        .forEach(segment -> context.addOutput(segment.path()));
    long skipped = segments.stream().mapToLong(each -> each.omissions().skippedRows()).sum();
    Ledger loaded =
        segments.stream().map(each -> each.summary().ledger()).reduce(Ledger.EMPTY, Ledger::plus);
    context.report(Json.write(new BatchReport(loaded, skipped)));
  }

  private List<Path> findInputs(BatchJob job) throws IOException {
    var unused = allowed.resolve(job.folder());
    List<Path> all = FileFinder.list(job.folder(), true, allowed::resolve);
    List<Path> inputs = all.stream().filter(job.selection()::matches).toList();
    if (inputs.size() > MAX_FILES) {
      throw new InvalidInputException(
          "%s has %d files to load, and a task takes at most %d; move the loaded ones away"
              .formatted(job.folder(), inputs.size(), MAX_FILES));
    }
    return inputs;
  }

  private List<BuiltSegment> build(BatchJob job, List<Path> inputs, TaskContext context)
      throws IOException, InterruptedException {
    TableConfig table = job.table();
    SegmentBuilder builder = job.reading().builder(table);
    SegmentNames names = job.names(table);
    names.checkCanName(inputs.size());
    AtomicLong rows = new AtomicLong();
    AtomicLong bytes = new AtomicLong();
    return FileWork.within(context.memoryBudgetBytes(), context.parallelism())
        .map(
            inputs,
            input -> {
              context.checkCancelled();
              Path real = allowed.resolve(input);
              BuiltSegment built =
                  builder.build(
                      new InputFile(FileFinder.regular(real), input.toString()),
                      names.originUri(Origin.uriOfFile(input)),
                      context.scratchDir().resolve(UUID.randomUUID().toString()));
              context.progress(
                  "Building segments",
                  rows.addAndGet(built.summary().rows()),
                  bytes.addAndGet(Files.size(real)));
              return built;
            });
  }
}
