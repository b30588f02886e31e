package dev.cuvee.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.engine.work.MergeContext;
import dev.cuvee.format.Json;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.filter.SqlFilter;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.RowChanges;
import dev.cuvee.format.merge.Sharding;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.segment.SegmentWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.datasketches.theta.UpdateSketch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Merges of rows that are large beside the heap, in a process that ends if it runs out of memory.
 * The inputs have row groups of 64 MiB, as a load in a large heap writes them.
 */
final @Tag("long") class SmallHeapTest {
  private static final String ROLLUP = "'l.mergeType':'rollup','l.roundBucketTimePeriod':'1h'";
  private static final String DEDUP = "'l.mergeType':'dedup'";
  private static final String CONCAT = "'l.mergeType':'concat'";
  private static final String SORT = CONCAT + ",'l.roundBucketTimePeriod':'1h'";
  private static final String TEXT = "{'name':'d','dataType':'STRING'}";

  @TempDir Path folder;

  private final SplittableRandom random = new SplittableRandom(13);
  private String metrics = "{'name':'m','dataType':'LONG'}";

  /** Adds one row's value to a column whose name begins with a d. */
  private interface Cell {
    void add(int row, ColumnVector column);
  }

  @Test
  void aMillionDistinctStringsOf300BytesRollUp() throws Exception {
    String padding = "x".repeat(293);
    write(TEXT, 1_000_000, (row, column) -> column.addString(row + padding));

    check(128, TEXT, ROLLUP);
  }

  @Test
  void cellsOfAMegabyteThatDoNotCompress() throws Exception {
    write(TEXT, 70, (row, column) -> column.addBytes(letters(1 << 20)));

    check(128, TEXT, ROLLUP, CONCAT);
    Sharding ranges = new Sharding(Sharding.Kind.RANGE, List.of("d"), null, 30);
    MergeSpec concat = spec(TEXT, CONCAT);
    MergeSpec sharded = concat.with(concat.layout().withSharding(ranges));
    assertThat(totals("count(*)", run(128, sharded), "true"))
        .isEqualTo(totals("count(*)", folder.resolve("in"), "true"));
    checkPurge(128, TEXT);
  }

  @Test
  void aFewHugeCellsThatSortTogetherAmongManySmallOnes() throws Exception {
    String huge = "z".repeat(1 << 20);
    write(
        TEXT, 300_000, (row, column) -> column.addString(row % 2000 == 0 ? huge + row : "a" + row));

    check(128, TEXT, ROLLUP);
  }

  @Test
  void aHugeDictionary() throws Exception {
    String padding = "x".repeat(2000);
    write(TEXT, 35_000, (row, column) -> column.addString(row / 3 + padding));

    check(96, TEXT, ROLLUP);
  }

  @Test
  void largeSketchesOfOneKey() throws Exception {
    UpdateSketch users = UpdateSketch.builder().setNominalEntries(1 << 14).build();
    random.longs(1 << 14).forEach(users::update);
    byte[] sketch = users.compact().toByteArray();
    metrics += ",{'name':'dSketch','dataType':'BYTES'}";
    write(
        TEXT,
        600,
        (row, column) ->
            column.addBytes(column.column().name().equals("d") ? new byte[] {'k'} : sketch));

    check(96, TEXT, ROLLUP + ",'dSketch.aggregationType':'distinctCountThetaSketch'");
  }

  @Test
  void longLists() throws Exception {
    String lists = "{'name':'d','dataType':'LONG','singleValueField':false}";
    write(
        lists,
        80,
        (row, column) -> {
          random.longs(100_000).forEach(column::addLong);
          column.endList();
        });

    check(128, lists, DEDUP);
  }

  @Test
  void manyColumns() throws Exception {
    String columns = columns(400);
    write(columns, 20_000, (row, column) -> column.addLong(random.nextLong()));

    check(64, columns, SORT);
  }

  @Test
  void manyTinyInputsWithManyColumns() throws Exception {
    String columns = columns(300);
    write(columns, 2, (row, column) -> column.addLong(random.nextLong()));
    for (int copy = 1; copy < 700; copy++) {
      Files.copy(folder.resolve("in/0.parquet"), folder.resolve("in/" + copy + ".parquet"));
    }

    check(48, columns, CONCAT);
  }

  private static String columns(int count) {
    return IntStream.range(0, count)
        .mapToObj(index -> "{'name':'d%s','dataType':'LONG'}".formatted(index == 0 ? "" : index))
        .collect(Collectors.joining(","));
  }

  private byte[] letters(int count) {
    byte[] letters = new byte[count];
    random.nextBytes(letters);
    for (int i = 0; i < count; i++) {
      letters[i] = (byte) ('0' + (letters[i] & 63));
    }
    return letters;
  }

  private MergeSpec spec(String dimensions, String level) {
    return Merges.spec(
        "'dimensionFieldSpecs':[%s],'metricFieldSpecs':[%s]".formatted(dimensions, metrics), level);
  }

  /** Each row's metric and time are its number. */
  private void write(String dimensions, int rows, Cell cell) throws IOException {
    SegmentSchema schema = spec(dimensions, CONCAT).storedSchema();
    List<ColumnVector> columns = schema.columns().stream().map(ColumnVector::new).toList();
    Path file = Files.createDirectory(folder.resolve("in")).resolve("0.parquet");
    try (SegmentWriter writer = new SegmentWriter(file, schema)) {
      for (int row = 0; row < rows; row++) {
        for (ColumnVector column : columns) {
          if (column.column().name().startsWith("d")) {
            cell.add(row, column);
          } else {
            column.addLong(row);
          }
        }
        long bytes = 0;
        for (ColumnVector column : columns) {
          bytes += column.usedBytes();
        }
        if (bytes >= 64 << 20 || row == rows - 1) {
          writer.write(columns);
          columns.forEach(ColumnVector::clear);
        }
      }
      writer.finish();
    }
  }

  private void check(int heapMb, String dimensions, String... levels) throws Exception {
    for (String level : levels) {
      String rows = level.startsWith(ROLLUP) ? "count(DISTINCT hash(d))" : "count(*)";
      assertThat(totals("count(*)", run(heapMb, spec(dimensions, level)), "true"))
          .isEqualTo(totals(rows, folder.resolve("in"), "true"));
    }
  }

  private void checkPurge(int heapMb, String dimensions) throws Exception {
    MergeSpec concat = spec(dimensions, CONCAT);
    String kept = SqlFilter.translate("where", "d >= '5'", concat.storedSchema()).toString();
    MergeSpec purge = concat.with(RowChanges.NONE.withFilter(kept));
    assertThat(totals("count(*)", run(heapMb, purge), "true"))
        .isEqualTo(totals("count(*)", folder.resolve("in"), "d >= '5'"));
  }

  private static List<List<Object>> totals(String rows, Path segments, String condition)
      throws SQLException {
    try (Duck duck = new Duck()) {
      return duck.rows(
          "SELECT %s, sum(m), sum(hash(d)::HUGEINT * m) FROM '%s/**/*.parquet' WHERE %s"
              .formatted(rows, segments, condition));
    }
  }

  private Path run(int heapMb, MergeSpec spec) throws Exception {
    Path out = Files.createTempDirectory(folder, "out");
    Path specFile = Files.writeString(out.resolve("spec.json"), Json.write(spec));
    Process merge =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx" + heapMb + "m",
                "-XX:+UseParallelGC",
                "-XX:+ExitOnOutOfMemoryError",
                "-cp",
                System.getProperty("java.class.path"),
                Child.class.getName(),
                specFile.toString(),
                folder.resolve("in").toString(),
                out.toString())
            .redirectErrorStream(true)
            .start();
    String output = new String(merge.getInputStream().readAllBytes(), UTF_8);
    assertThat(merge.waitFor()).as("%s: %s", spec.type(), output).isZero();
    return out;
  }

  /** Runs one merge, or a purge if the spec has a filter, with half of the heap. */
  record Child(Path scratchDir, ExecutorService workers) implements MergeContext {
    public static void main(String[] args) throws IOException {
      MergeSpec spec = Json.read(Files.readString(Path.of(args[0])), MergeSpec.class);
      List<Path> inputs;
      try (Stream<Path> files = Files.list(Path.of(args[1]))) {
        inputs = files.sorted().toList();
      }
      Child child = new Child(Path.of(args[2]), Executors.newFixedThreadPool(2));
      try (LocalMerge local = new LocalMerge(MergeEngine.DEFAULT, child.memoryBudgetBytes(), 2)) {
        if (spec.rowFilter().isPresent()) {
          Rewrite.examine(spec, List.of(SegmentReader.open(inputs.get(0))), child).write();
        } else {
          local.merge(spec, inputs, child.scratchDir);
        }
      } finally {
        child.workers.shutdown();
      }
    }

    @Override
    public long memoryBudgetBytes() {
      return Runtime.getRuntime().maxMemory() / 2;
    }

    @Override
    public int parallelism() {
      return 2;
    }

    @Override
    public void addOutput(Path file) {}
  }
}
