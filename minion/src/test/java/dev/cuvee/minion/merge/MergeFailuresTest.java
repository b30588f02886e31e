package dev.cuvee.minion.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.io.MoreFiles;
import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import dev.cuvee.engine.work.Workers;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.segment.SegmentBytes;
import dev.cuvee.minion.task.TaskContext;
import dev.cuvee.proto.FileRange;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.client.RangeSink;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A subtask that cannot finish says why, and leaves no part of an output and no open file. */
@Timeout(60)
final class MergeFailuresTest {
  private static final MergeSpec SPEC = EventTable.spec("'l.mergeType':'dedup'");
  private static final List<SegmentRecord> INPUTS = new ArrayList<>();

  private final Subtask subtask = new Subtask();
  private FileSystem disk;

  /** Random numbers do not compress, so inputs, spilled runs and output are about equally large. */
  @BeforeAll
  static void writeInputs(@TempDir Path folder) throws IOException {
    Random random = new Random(1);
    for (int i = 0; i < 4; i++) {
      INPUTS.add(EventTable.segment(folder.resolve("in" + i), 20_000, "x", random));
    }
  }

  /** A deleted file keeps its space for as long as it is open. */
  @AfterEach
  void allSpaceComesBack() throws IOException {
    subtask.workers.shutdown();
    try (FileSystem closing = disk) {
      FileStore store = Files.getFileStore(closing.getPath("/"));
      assertThat(subtask.scratchDir()).isDirectoryNotContaining("glob:**.parquet");
      MoreFiles.deleteRecursively(subtask.scratchDir());
      assertThat(store.getUnallocatedSpace()).isEqualTo(store.getTotalSpace());
    }
  }

  private void run(double diskInInputSizes) throws IOException {
    long inputBytes = INPUTS.stream().mapToLong(SegmentRecord::getBytes).sum();
    long size = (long) (diskInInputSizes * (double) inputBytes);
    disk = Jimfs.newFileSystem(Configuration.unix().toBuilder().setMaxSize(size).build());
    Files.createDirectory(subtask.scratchDir());
    new MergeRollupExecutor().execute(subtask);
  }

  @ParameterizedTest
  @CsvSource({"0.5, FetchedInputs", "1.1, RunStore", "2.2, SegmentWriter"})
  void aFullDiskIsNamed(double diskInInputSizes, String writer) {
    assertThatThrownBy(() -> run(diskInInputSizes))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("out of disk space")
        .hasStackTraceContaining(writer);
  }

  @Test
  void aFetchThatBreaksOffWakesTheWorkersThatWaitForIt() {
    subtask.bytesUntilBreak = 500_000;

    assertThatThrownBy(() -> run(10)).isInstanceOf(IOException.class).hasMessage("connection lost");
  }

  @Test
  void aStalledFetchLeavesTheSharedWorkersFreeForOthers() {
    subtask.bytesUntilBreak = 100_000;
    subtask.beforeBreak =
        () -> {
          await().until(() -> subtask.workers.getCorePoolSize() > 2);
          // Each of these ends only if the other runs beside it.
          CyclicBarrier both = new CyclicBarrier(2);
          Callable<Integer> meet = both::await;
          Future<Integer> first = subtask.workers.submit(meet);
          Future<Integer> second = subtask.workers.submit(meet);
          await().until(() -> first.isDone() && second.isDone());
        };

    assertThatThrownBy(() -> run(10)).hasMessage("connection lost");
    assertThat(subtask.workers.getMaximumPoolSize()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"fetching", "sorting", "writing"})
  void cancellingStopsEachPhase(String phase) {
    subtask.cancelledIn = phase;

    assertThatThrownBy(() -> run(10)).isInstanceOf(CancellationException.class);
  }

  private final class Subtask implements TaskContext {
    final Workers workers = new Workers(2, Executors.defaultThreadFactory());
    Runnable beforeBreak = () -> {};
    long bytesUntilBreak = Long.MAX_VALUE;
    String cancelledIn = "";
    private volatile boolean cancelled;

    @Override
    public void fetch(List<FileRange> ranges, RangeSink sink) throws IOException {
      for (int index = 0; index < ranges.size(); index++) {
        FileRange range = ranges.get(index);
        bytesUntilBreak -= range.getLength();
        if (bytesUntilBreak < 0) {
          beforeBreak.run();
          throw new IOException("connection lost");
        }
        byte[] bytes = new byte[(int) range.getLength()];
        SegmentBytes.of(Path.of(range.getFile())).read(range.getOffset(), bytes, bytes.length);
        sink.accept(index, 0, ByteBuffer.wrap(bytes));
      }
    }

    @Override
    public void progress(String phase, long rows, long bytes) {
      if (phase.equals(cancelledIn)) {
        cancelled = true;
      }
    }

    @Override
    public void checkCancelled() {
      if (cancelled) {
        throw new CancellationException();
      }
    }

    @Override
    public String payload() {
      return Json.write(SPEC);
    }

    @Override
    public List<SegmentRecord> inputs() {
      return INPUTS;
    }

    @Override
    public Path scratchDir() {
      return disk.getPath("/scratch");
    }

    @Override
    public long memoryBudgetBytes() {
      return 3 << 20;
    }

    @Override
    public ExecutorService workers() {
      return workers;
    }

    @Override
    public int parallelism() {
      return 2;
    }

    @Override
    public void addOutput(Path file) {
      throw new AssertionError("No output can be finished");
    }

    @Override
    public void report(String report) {
      throw new AssertionError("The merge cannot succeed");
    }
  }
}
