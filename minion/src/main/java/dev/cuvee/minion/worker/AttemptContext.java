package dev.cuvee.minion.worker;

import dev.cuvee.minion.task.TaskContext;
import dev.cuvee.proto.AttemptId;
import dev.cuvee.proto.CommitReply;
import dev.cuvee.proto.FileRange;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.UploadedFile;
import dev.cuvee.proto.client.RangeSink;
import io.grpc.Channel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What an executor works with. Closing it stops the uploads and deletes the scratch folder. */
final class AttemptContext implements TaskContext, AutoCloseable {
  /** What all the attempts of a minion share. */
  record Shared(
      Slots.Size size, ExecutorService workers, Executor uploaders, AttemptMeters meters) {}

  private final Attempt attempt;
  private final Shared shared;
  private final Path scratchDir;
  private final List<CompletableFuture<UploadedFile>> uploads = new ArrayList<>();
  private volatile @Nullable IOException uploadFailure;
  private volatile String report = "";

  AttemptContext(Attempt attempt, Shared shared, Path scratchDir) {
    this.attempt = attempt;
    this.shared = shared;
    this.scratchDir = scratchDir;
  }

  @Override
  public AttemptId attemptId() {
    return attempt.id();
  }

  @Override
  public String payload() {
    return attempt.assignment().getPayload();
  }

  @Override
  public List<SegmentRecord> inputs() {
    return attempt.assignment().getInputsList();
  }

  @Override
  public int part() {
    return attempt.assignment().getPart();
  }

  @Override
  public int parts() {
    return Math.max(1, attempt.assignment().getParts());
  }

  @Override
  public void fetch(List<FileRange> ranges, RangeSink sink) throws IOException {
    attempt.fetch(ranges, sink);
    shared
        .meters()
        .fetchedBytes
        .increment((double) ranges.stream().mapToLong(FileRange::getLength).sum());
  }

  @Override
  public <T> T askController(Function<Channel, T> call) throws IOException {
    return attempt.ask(call);
  }

  @Override
  public void spilled(long bytes) {
    shared.meters().spilledBytes.increment((double) bytes);
  }

  @Override
  public Path scratchDir() {
    return scratchDir;
  }

  @Override
  public long memoryBudgetBytes() {
    return shared.size().memoryBytes() / shared.size().slots();
  }

  @Override
  public ExecutorService workers() {
    return shared.workers();
  }

  @Override
  public int parallelism() {
    return shared.size().threads();
  }

  @Override
  public synchronized void addOutput(Path file) {
    int sequence = uploads.size();
    uploads.add(CompletableFuture.supplyAsync(() -> upload(sequence, file), shared.uploaders()));
  }

  @Override
  public void report(String text) {
    report = text;
  }

  @Override
  public void progress(String phase, long rows, long bytes) {
    attempt.progress(phase, rows, bytes);
  }

  @Override
  public void checkCancelled() {
    attempt.checkCancelled();
    IOException failure = uploadFailure;
    if (failure != null) {
      throw new UncheckedIOException(failure);
    }
  }

  /** Waits for the uploads, and commits them. */
  CommitReply commit() throws IOException {
    progress("Committing", attempt.progress().getRows(), attempt.progress().getBytes());
    return attempt.commit(uploads().stream().map(CompletableFuture::join).toList(), report);
  }

  @Override
  public void close() {
    attempt.stopCalls();
    uploads().forEach(upload -> upload.exceptionally(failure -> null).join());
    ScratchSpace.delete(scratchDir);
  }

  private synchronized List<CompletableFuture<UploadedFile>> uploads() {
    return List.copyOf(uploads);
  }

  private UploadedFile upload(int sequence, Path file) {
    try {
      UploadedFile uploaded = attempt.upload(sequence, file);
      shared.meters().uploadedBytes.increment((double) uploaded.getBytes());
      Files.delete(file);
      return uploaded;
    } catch (IOException e) {
      uploadFailure = e;
      throw new UncheckedIOException(e);
    }
  }
}
