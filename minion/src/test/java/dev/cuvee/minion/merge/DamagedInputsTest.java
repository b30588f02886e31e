package dev.cuvee.minion.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cuvee.engine.work.Workers;
import dev.cuvee.format.Json;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.RowChanges;
import dev.cuvee.format.segment.CorruptSegmentException;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.StoredChunk;
import dev.cuvee.minion.task.TaskContext;
import dev.cuvee.proto.FileRange;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.client.RangeSink;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whatever is done to an input file, a merge names it, and makes nothing of it. */
@Timeout(60)
final class DamagedInputsTest {
  private static final MergeSpec CONCAT = EventTable.spec("'l.mergeType':'concat'");

  private final ExecutorService workers = new Workers(2, Executors.defaultThreadFactory());
  private final Random random = new Random(8);
  @TempDir Path folder;

  @AfterEach
  void stopWorkers() {
    workers.shutdown();
  }

  /** The pages of 20,000 rows are spliced, and such a file is fetched in ranges. */
  @ParameterizedTest
  @CsvSource({"concat, 50", "concat, 20000", "rollup, 50", "dedup, 20000"})
  void aFlipOrACutInAnyRegionIsNamed(String type, int rows) throws IOException {
    MergeSpec spec = EventTable.spec("'l.mergeType':'" + type + "'");
    List<SegmentRecord> inputs = List.of(segment("good", rows, "x"), segment("bad", rows, "x"));
    Path file = Path.of(inputs.get(1).getFile());
    byte[] whole = Files.readAllBytes(file);
    assertThat(merge(spec, inputs)).isNotEmpty();

    for (int at : placesInEachRegion(file)) {
      byte[] flipped = whole.clone();
      flipped[at] ^= (byte) (1 << random.nextInt(8));
      Files.write(file, flipped);
      assertNamesBad(() -> merge(spec, inputs));
      Files.write(file, Arrays.copyOf(whole, at));
      assertNamesBad(() -> merge(spec, inputs));
    }
  }

  @Test
  void anotherFileOfTheSameSizeAndLedgerIsNamed() throws IOException {
    SegmentRecord bad = segment("bad", 20_000, "x");
    SegmentRecord other = segment("other", 20_000, "y");
    assertThat(other.getBytes()).isEqualTo(bad.getBytes());

    assertNamesBad(() -> merge(CONCAT, List.of(bad.toBuilder().setFile(other.getFile()).build())));
  }

  @Test
  void aCopyOfAnInputDoesNotHideDamageInAColumnThatWasNotRead() throws IOException {
    MergeSpec erasing = EventTable.spec("'l.mergeType':'concat','l.eraseDimensionValues':'s'");
    RowChanges keepNothing =
        erasing
            .changes()
            .withFilter("{\"type\":\"selector\",\"dimension\":\"m\",\"value\":\"-1\"}")
            .keepingInputsIfEmpty(true);
    MergeSpec spec = erasing.with(keepNothing);
    List<SegmentRecord> inputs = List.of(segment("bad", 50, "x"));
    Path file = Path.of(inputs.get(0).getFile());
    assertThat(merge(spec, inputs).get(0)).hasSameBinaryContentAs(file);

    byte[] bytes = Files.readAllBytes(file);
    bytes[(int) SegmentReader.open(file).rowGroups().get(0).chunk("s").offset()] ^= 1;
    Files.write(file, bytes);
    assertNamesBad(() -> merge(spec, inputs));
  }

  /** Each chunk's first header, dictionary or first page, and data; the footer and its frame. */
  private List<Integer> placesInEachRegion(Path file) throws IOException {
    SegmentReader reader = SegmentReader.open(file);
    List<Integer> places = new ArrayList<>();
    int end = 0;
    for (Column column : reader.columns()) {
      StoredChunk chunk = reader.rowGroups().get(0).chunk(column.name());
      int start = (int) chunk.offset();
      end = start + (int) chunk.info().storedBytes();
      places.addAll(List.of(start + 1, start + 30, random.nextInt(start, end), end - 1));
    }
    int size = (int) Files.size(file);
    places.addAll(List.of(end, random.nextInt(end + 4, size - 8), size - 8, size - 5, size - 1));
    return places;
  }

  private static void assertNamesBad(ThrowingCallable merge) {
    assertThatThrownBy(merge)
        .isInstanceOf(CorruptSegmentException.class)
        .hasMessageStartingWith("Segment bad cannot be read");
  }

  private SegmentRecord segment(String name, int rows, String text) throws IOException {
    return EventTable.segment(folder.resolve(name), rows, text, new Random(rows));
  }

  private List<Path> merge(MergeSpec spec, List<SegmentRecord> inputs) throws IOException {
    Path scratch = Files.createTempDirectory(folder, "scratch");
    Subtask subtask = new Subtask(Json.write(spec), inputs, scratch, workers, new ArrayList<>());
    new MergeRollupExecutor().execute(subtask);
    return subtask.outputs();
  }

  /** A file that was cut reads as zeros from there on, as after a crash. */
  private record Subtask(
      String payload,
      List<SegmentRecord> inputs,
      Path scratchDir,
      ExecutorService workers,
      List<Path> outputs)
      implements TaskContext {
    @Override
    public void fetch(List<FileRange> ranges, RangeSink sink) throws IOException {
      for (int index = 0; index < ranges.size(); index++) {
        FileRange range = ranges.get(index);
        int end = (int) (range.getOffset() + range.getLength());
        byte[] bytes = Arrays.copyOf(Files.readAllBytes(Path.of(range.getFile())), end);
        sink.accept(index, 0, ByteBuffer.wrap(bytes).position((int) range.getOffset()));
      }
    }

    @Override
    public long memoryBudgetBytes() {
      return 64 << 20;
    }

    @Override
    public int parallelism() {
      return 2;
    }

    @Override
    public void addOutput(Path file) {
      outputs.add(file);
    }

    @Override
    public void report(String report) {}
  }
}
