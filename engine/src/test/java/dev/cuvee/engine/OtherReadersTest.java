package dev.cuvee.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.segment.SegmentWriter;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.example.GroupReadSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Other people's readers get back just the values that were written, spliced or not. */
final class OtherReadersTest {
  /** Around a packed group, a run, a block of deltas and a page. */
  private static final List<Integer> SIZES =
      List.of(
          1, 2, 7, 8, 9, 23, 24, 25, 128, 129, 130, 512, 513, 514, 2048, 65_535, 65_536, 65_537);

  @TempDir Path folder;

  static IntStream seeds() {
    return IntStream.range(0, 2 * SIZES.size());
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void readAWrittenSegment(int seed) throws Exception {
    int rows = SIZES.get(seed % SIZES.size());
    RandomTable table = new RandomTable(seed, rows > 10_000 ? 6 : 16);
    SegmentSchema stored = SegmentSchema.of(table.schema, RandomTable.TIME, List.of());
    List<List<Object>> columns = table.rows(stored, rows);
    int groupRows = seed < SIZES.size() ? rows : rows / 3 + 1;

    Path file = RandomTable.write(folder.resolve("a.parquet"), stored, columns, groupRows);

    assertReadAs(file, stored, columns);
  }

  @Test
  void duckDbRefusesAPageWithAFlippedBit() throws Exception {
    Column column = Column.of("n", DataType.DOUBLE);
    ColumnVector values = new ColumnVector(column);
    new Random(1).doubles(5_000).forEach(values::addDouble);
    Path file = folder.resolve("a.parquet");
    try (SegmentWriter writer =
        new SegmentWriter(file, new SegmentSchema(List.of(column), List.of(), null, List.of()))) {
      writer.write(List.of(values));
      writer.finish();
    }
    byte[] bytes = Files.readAllBytes(file);
    bytes[bytes.length / 2] ^= 1;
    Files.write(file, bytes);

    try (Duck duck = new Duck()) {
      assertThatExceptionOfType(SQLException.class)
          .isThrownBy(() -> duck.rows("SELECT sum(n) FROM " + Duck.scan(List.of(file))))
          .withMessageContaining("ZSTD");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {100, 101, 102, 103, 104, 105})
  void readASplicedSegment(int seed) throws Exception {
    RandomTable table = new RandomTable(seed, 8);
    SegmentSchema stored = SegmentSchema.of(table.schema, RandomTable.TIME, List.of());
    List<List<Object>> all = table.rows(stored, 0);
    List<Path> inputs = new ArrayList<>();
    for (int rows : List.of(3, 9_000, 40, 1, 8_192, 5)) {
      List<List<Object>> columns = table.rows(stored, rows);
      inputs.add(RandomTable.write(folder.resolve(inputs.size() + ".in"), stored, columns, rows));
      IntStream.range(0, all.size()).forEach(i -> all.get(i).addAll(columns.get(i)));
    }
    MergeSpec spec = MergeSpec.concat(table.schema, RandomTable.TIME);

    try (LocalMerge local = new LocalMerge(MergeEngine.DEFAULT, 1 << 28, 2)) {
      List<Path> outputs = local.merge(spec, inputs, Files.createDirectory(folder.resolve("out")));

      assertThat(outputs).hasSize(1);
      assertReadAs(outputs.get(0), stored, all);
    }
  }

  private static void assertReadAs(Path file, SegmentSchema stored, List<List<Object>> columns)
      throws IOException, SQLException {
    List<Group> records = readWithParquetJava(file);
    try (Duck duck = new Duck()) {
      duck.run("CREATE TABLE whole AS FROM '%s'".formatted(file));
      for (int index = 0; index < columns.size(); index++) {
        Column column = stored.columns().get(index);
        assertThat(duck.column("SELECT %s FROM whole".formatted(column.name())))
            .as("%s by DuckDB", column)
            .isEqualTo(columns.get(index));
        assertThat(records.stream().map(record -> cell(record, column)).toList())
            .as("%s by parquet-java", column)
            .isEqualTo(columns.get(index));
        assertFiltersAgree(duck, file, column);
      }
    }
  }

  /** A filter on the file skips row groups by their statistics; one on a copy cannot. */
  private static void assertFiltersAgree(Duck duck, Path file, Column column) throws SQLException {
    List<String> filters = new ArrayList<>(List.of("IS NULL", "IS NOT NULL"));
    if (!column.multiValue() && column.type() != DataType.JSON) {
      duck.run(
          ("SET VARIABLE low = (SELECT min(%1$s) FROM whole);"
                  + "SET VARIABLE high = (SELECT max(%1$s) FROM whole);"
                  + "SET VARIABLE mid = (SELECT last(%1$s) FROM whole)")
              .formatted(column.name()));
      filters.addAll(
          List.of(
              "<= getvariable('low')",
              ">= getvariable('high')",
              "= getvariable('mid')",
              "> getvariable('mid')",
              "< getvariable('mid')"));
    }
    for (String filter : filters) {
      String count = "(SELECT count(*) FROM %s WHERE " + column.name() + " " + filter + ")";
      List<Object> counts =
          duck.rows("SELECT " + count.formatted("'" + file + "'") + "," + count.formatted("whole"))
              .get(0);
      assertThat(counts.get(0)).as("%s %s", column, filter).isEqualTo(counts.get(1));
    }
  }

  static List<Group> readWithParquetJava(Path file) throws IOException {
    List<Group> records = new ArrayList<>();
    try (ParquetReader<Group> reader =
        ParquetReader.builder(new GroupReadSupport(), new org.apache.hadoop.fs.Path(file.toUri()))
            .usePageChecksumVerification()
            .build()) {
      for (Group record = reader.read(); record != null; record = reader.read()) {
        records.add(record);
      }
    }
    return records;
  }

  private static Object cell(Group record, Column column) {
    if (record.getFieldRepetitionCount(column.name()) == 0) {
      return null;
    }
    if (!column.multiValue()) {
      return value(record, column.name(), column);
    }
    Group list = record.getGroup(column.name(), 0);
    return IntStream.range(0, list.getFieldRepetitionCount("list"))
        .mapToObj(i -> value(list.getGroup("list", i), "element", column))
        .toList();
  }

  private static Object value(Group group, String field, Column column) {
    if (group.getFieldRepetitionCount(field) == 0) {
      return null;
    }
    return switch (column.type()) {
      case INT, DATE -> (Object) (long) group.getInteger(field, 0);
      case LONG, TIMESTAMP -> (Object) group.getLong(field, 0);
      case FLOAT -> (Object) (double) group.getFloat(field, 0);
      case DOUBLE -> (Object) group.getDouble(field, 0);
      case BOOLEAN -> (Object) (group.getBoolean(field, 0) ? 1L : 0L);
      case STRING, JSON -> group.getString(field, 0);
      case BYTES -> HexFormat.of().formatHex(group.getBinary(field, 0).getBytes());
      case BIG_DECIMAL ->
          new BigDecimal(new BigInteger(group.getBinary(field, 0).getBytes()), column.scale());
    };
  }
}
