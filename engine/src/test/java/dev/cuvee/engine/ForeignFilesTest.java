package dev.cuvee.engine;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.RowChanges;
import dev.cuvee.format.segment.ForeignLayout;
import dev.cuvee.ingest.RandomParquet;
import dev.cuvee.ingest.parquet.ForeignFiles;
import dev.cuvee.ingest.rows.InputFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A merge of other writers' files gives back what they hold, as three other readers see it. */
class ForeignFilesTest {
  /** Compares by text, in which NaN equals NaN and the two zeros differ. */
  private static final String PYARROW_COMPARES =
      """
      import sys, pyarrow.parquet as pq
      for original, merged in zip(sys.argv[1::2], sys.argv[2::2]):
          a, b = pq.read_table(original), pq.read_table(merged)
          assert a.schema.equals(b.schema), (a.schema, b.schema)
          assert repr(a.to_pylist() * 2) == repr(b.to_pylist()), merged
      """;

  private static final String PYARROW_WRITES_ODD_TYPES =
      """
      import sys, decimal, pyarrow as pa, pyarrow.parquet as pq
      table = pa.table({
          'nanos': pa.array([1709251200123456789, None, -1], pa.timestamp('ns', 'Asia/Tokyo')),
          'unsigned': pa.array([2**64 - 1, 0, None], pa.uint64()),
          'price': pa.array([decimal.Decimal('-1.50'), None, decimal.Decimal('7')], pa.decimal128(12, 2)),
          'code': pa.array([b'abc', b'xyz', None], pa.binary(3)),
          'nothing': pa.nulls(3),
          'Cost $': pa.array([[[1], [], None], None, [[None, 2]]]),
          'cost $': pa.array(['a', 'b', 'a']).dictionary_encode()})
      pq.write_table(table, sys.argv[1])
      pq.write_table(table, sys.argv[2], use_deprecated_int96_timestamps=True, store_decimal_as_integer=True)
      """;

  @TempDir Path folder;

  static IntStream seeds() {
    return IntStream.range(0, 12);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aConcatKeepsEveryRowAndType(int seed) throws Exception {
    Path file = new RandomParquet(seed, seed % 6 == 0 ? 10_000 : 700).write(folder, seed);
    Path merged = mergeTwice(file, spec -> spec);
    List<String> records = records(file);
    assertThat(records(merged))
        .isEqualTo(Stream.concat(records.stream(), records.stream()).toList());

    try (Duck duck = new Duck()) {
      Path copy = folder.resolve("duckdb.parquet");
      duck.run(RandomParquet.duckDbCopy(file, copy, seed));
      for (Path original : List.of(file, copy)) {
        Path output = mergeTwice(original, spec -> spec);
        assertThat(duck.rows(asText(output, "")))
            .isEqualTo(duck.rows(asText(original, "") + " UNION ALL " + asText(original, "")));
        assertThat(duck.rows("DESCRIBE FROM '" + output + "'"))
            .isEqualTo(duck.rows("DESCRIBE FROM '" + original + "'"));
      }
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aSortAndAFilterCarryNestedColumns(int seed) throws Exception {
    Path file = new RandomParquet(seed, 3_000).write(folder, seed);
    String filter =
        "{\"type\":\"range\",\"column\":\"c1\",\"matchValueType\":\"LONG\",\"lower\":1}";
    Path merged =
        mergeTwice(
            file,
            spec ->
                spec.with(RowChanges.NONE.withFilter(filter))
                    .with(spec.layout().withSortedBy(List.of("c5", "c2"))));

    try (Duck duck = new Duck()) {
      String kept = asText(file, "WHERE c1 >= 1");
      duck.assertSameRows(asText(merged, ""), kept + " UNION ALL " + kept);
      String keys = "SELECT c5, c2 FROM '" + merged + "'";
      assertThat(duck.rows(keys))
          .isNotEmpty()
          .isEqualTo(duck.rows(keys + " ORDER BY c5 NULLS FIRST, c2 NULLS FIRST"));
    }
  }

  @Test
  void pyarrowReadsBackWhatItWrote() throws Exception {
    List<Path> drawn = new ArrayList<>();
    for (int seed = 0; seed < 3; seed++) {
      drawn.add(new RandomParquet(seed, 1_500).write(folder, seed));
    }
    RandomParquet.copyWithPyarrow(drawn);
    List<Path> originals = new ArrayList<>(List.of(folder.resolve("odd"), folder.resolve("older")));
    RandomParquet.runPython(PYARROW_WRITES_ODD_TYPES, originals);
    drawn.forEach(
        file -> IntStream.range(0, 6).forEach(n -> originals.add(Path.of(file + "." + n))));

    List<Path> pairs = new ArrayList<>();
    for (Path original : originals) {
      pairs.addAll(List.of(original, mergeTwice(original, spec -> spec)));
    }
    RandomParquet.runPython(PYARROW_COMPARES, pairs);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  @Timeout(120)
  void aDamagedFileIsCopiedOrRefusedByName(int seed) throws IOException {
    Path file = new RandomParquet(seed, 40).write(folder, 0);
    byte[] whole = Files.readAllBytes(file);
    Random random = new Random(seed);
    int refusals = 0;
    for (int round = 0; round < Integer.getInteger("parquet.damages", 50); round++) {
      InputFile damaged = InputFile.of(Files.write(file, RandomParquet.damage(whole, random)));
      try {
        ForeignFiles.copy(
            damaged, ForeignFiles.sharedLayout(List.of(damaged)), folder.resolve("copy"));
      } catch (InvalidInputException e) {
        assertThat(e).hasMessageStartingWith(file.toString());
        refusals++;
      }
    }
    assertThat(refusals).isPositive();
  }

  private Path mergeTwice(Path file, UnaryOperator<MergeSpec> change) throws IOException {
    ForeignLayout layout = ForeignFiles.sharedLayout(List.of(InputFile.of(file)));
    Path copy = Files.createTempFile(folder, "copy", ".parquet");
    ForeignFiles.copy(InputFile.of(file), layout, copy);
    return Iterables.getOnlyElement(
        new Merges(folder)
            .merge(change.apply(MergeSpec.concat(layout.schema(), null)), List.of(copy, copy)));
  }

  private static List<String> records(Path file) throws IOException {
    return OtherReadersTest.readWithParquetJava(file).stream().map(Object::toString).toList();
  }

  private static String asText(Path file, String where) {
    return "SELECT COLUMNS(*)::VARCHAR FROM (FROM '%s' %s)".formatted(file, where);
  }
}
