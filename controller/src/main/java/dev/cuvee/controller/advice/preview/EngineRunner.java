package dev.cuvee.controller.advice.preview;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.collect.Iterables;
import com.google.common.collect.RangeSet;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.cuvee.controller.advice.preview.PlannedMerge.RealInput;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.deepstore.TempFolder;
import dev.cuvee.engine.InputOpener;
import dev.cuvee.engine.MergeEngine;
import dev.cuvee.engine.SmallFiles;
import dev.cuvee.engine.count.RowCounts;
import dev.cuvee.engine.input.MergeInput;
import dev.cuvee.engine.work.Jobs;
import dev.cuvee.engine.work.MergeContext;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.MemoryBudget;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.segment.SegmentBytes;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.StoredRowGroup;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs the engine on a table's files, within a deadline and a share of the memory budget. A run
 * that is late or fails gives no result. Each has a scratch folder, which is deleted when it ends.
 */
final class EngineRunner implements AutoCloseable {
  private static final int THREADS = 2;

  /** What {@code cuvee start} keeps free of merges, so a preview need not wait for those. */
  private static final long MEMORY_BYTES = MemoryBudget.PROCESS.totalBytes() / 4;

  private static final long FILE_CACHE_BYTES = MEMORY_BYTES / 8;

  /** A merge that writes many small files is slow, and its first ones show their size. */
  private static final int MAX_TRIAL_OUTPUTS = 1000;

  private final DeepStore store;
  private final String table;
  private final Path tempDir;
  private final ExecutorService workers =
      Executors.newFixedThreadPool(
          THREADS, new ThreadFactoryBuilder().setNameFormat("cuvee-preview-%d").build());
  private @Nullable String firstFailure;

  EngineRunner(DeepStore store, String table, Path tempDir) {
    this.store = store;
    this.table = table;
    this.tempDir = tempDir;
  }

  /** The counts are not called exact unless the spec {@code suits} every segment. */
  Optional<RowCounts> count(
      MergeSpec spec, List<RealInput> inputs, Predicate<SegmentReader> suits, Deadline deadline) {
    Map<String, RangeSet<Long>> times = new HashMap<>();
    inputs.stream()
        .filter(input -> !input.isWhole())
        .forEach(input -> times.put(input.segment().getName(), input.times()));
    List<SegmentRecord> files = inputs.stream().map(RealInput::segment).toList();
    return run(
        deadline,
        context -> {
          try (InputOpener opener = new InputOpener(spec, context)) {
            List<SegmentReader> segments =
                open(files, MergeEngine.unreadByCount(spec), Long.MAX_VALUE, opener, context);
            RowCounts counts = MergeEngine.DEFAULT.count(spec, segments, times, context);
            return Optional.of(
                new RowCounts(counts.cells(), counts.exact() && segments.stream().allMatch(suits)));
          }
        });
  }

  /**
   * Takes the files through each merge of the chain. Of each it reads about {@code rows} at most.
   */
  Optional<Trial> merge(MergeChain chain, List<SegmentRecord> files, long rows, Deadline deadline) {
    MergeSpec first = chain.specs().get(0);
    return run(
        deadline,
        context -> {
          try (InputOpener opener = new InputOpener(first, context)) {
            List<SegmentReader> segments =
                open(files, MergeInput.unread(first), rows, opener, context);
            long inputRows =
                segments.stream()
                    .flatMap(segment -> segment.rowGroups().stream())
                    .mapToLong(StoredRowGroup::rows)
                    .sum();
            List<Path> outputs = merge(first, segments, context);
            for (MergeSpec next : Iterables.skip(chain.specs(), 1)) {
              List<SegmentReader> written = new ArrayList<>();
              for (Path output : outputs) {
                written.add(SegmentReader.open(output));
              }
              outputs = merge(next, written, context);
            }
            return outputs.isEmpty()
                ? Optional.empty()
                : Optional.of(Trial.measure(inputRows, chain.last(), outputs));
          }
        });
  }

  private List<Path> merge(MergeSpec spec, List<SegmentReader> segments, Context trial)
      throws IOException {
    Context context =
        new Context(
            workers,
            Files.createTempDirectory(trial.scratchDir, "merge"),
            trial.deadline,
            new CopyOnWriteArrayList<>());
    try {
      var unused = MergeEngine.DEFAULT.merge(spec, segments, context);
    } catch (CancellationException stopped) {
      // Having enough outputs is no failure, but being late is.
      trial.checkCancelled();
    }
    return context.outputs;
  }

  private <T> Optional<T> run(Deadline deadline, Jobs.Step<Context, Optional<T>> work) {
    if (deadline.hasPassed()) {
      return Optional.empty();
    }
    Path folder = TempFolder.reserve(tempDir);
    try {
      return work.apply(new Context(workers, Files.createDirectory(folder), deadline, List.of()));
    } catch (CancellationException late) {
      return Optional.empty();
    } catch (IOException | InvalidInputException e) {
      firstFailure = Objects.requireNonNullElse(firstFailure, e.toString());
      return Optional.empty();
    } finally {
      TempFolder.remove(folder);
    }
  }

  /** Of each file, only the first row groups that have {@code rows} rows can be read. */
  private List<SegmentReader> open(
      List<SegmentRecord> files, Set<String> unread, long rows, InputOpener opener, Context context)
      throws IOException {
    Optional<Path> local = store.localFolder(table);
    if (local.isEmpty()) {
      // The engine makes many small reads, one after the other, which is slow on a remote store.
      Set<String> skipped = opener.mustJoin(files.size()) ? Set.of() : unread;
      store.forEach(
          files, file -> download(file, column -> !skipped.contains(column), rows, context));
    }
    Path folder = local.orElse(context.scratchDir);
    SmallFiles cache = new SmallFiles(FILE_CACHE_BYTES);
    return opener.open(
        files,
        file ->
            cache
                .open(file.getName(), folder.resolve(file.getFile()))
                .sample(column -> true, rows));
  }

  /** Makes a sparse copy of the footer and the wanted chunks, by checking them. */
  private void download(SegmentRecord file, Predicate<String> wanted, long rows, Context context)
      throws IOException {
    try (SeekableByteChannel channel = store.open(table, file.getFile());
        FileChannel copy =
            FileChannel.open(context.scratchDir.resolve(file.getFile()), CREATE_NEW, WRITE)) {
      SegmentBytes copying =
          (position, target, length) -> {
            context.checkCancelled();
            SegmentBytes.seeking(channel).read(position, target, length);
            Channels.newOutputStream(copy.position(position)).write(target, 0, length);
          };
      SegmentReader.open(file.getName(), channel.size(), copying).sample(wanted, rows).checkBytes();
    }
  }

  Optional<String> note() {
    return Optional.ofNullable(firstFailure)
        .map(cause -> "A merge could not be worked out, and the task may fail on it too: " + cause);
  }

  @Override
  public void close() {
    workers.shutdown();
  }

  private record Context(
      ExecutorService workers, Path scratchDir, Deadline deadline, List<Path> outputs)
      implements MergeContext {
    @Override
    public long memoryBudgetBytes() {
      return MEMORY_BYTES - FILE_CACHE_BYTES;
    }

    @Override
    public int parallelism() {
      return THREADS;
    }

    @Override
    public void addOutput(Path file) {
      outputs.add(file);
    }

    @Override
    public void checkCancelled() {
      if (deadline.hasPassed() || outputs.size() >= MAX_TRIAL_OUTPUTS) {
        throw new CancellationException("The preview reads no further");
      }
    }
  }
}
