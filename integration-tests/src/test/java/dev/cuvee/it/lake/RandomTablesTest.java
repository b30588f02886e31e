package dev.cuvee.it.lake;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.ReplaceSortOrder;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrderComparators;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.expressions.Term;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Seeded histories of appends, deletes and every kind of evolution. A compaction must leave what
 * Iceberg's own reader sees.
 */
class RandomTablesTest {
  private static final Schema EVERY_TYPE =
      new Schema(
          required(1, "n", Types.IntegerType.get()),
          optional(2, "text", Types.StringType.get()),
          optional(3, "ts", Types.TimestampType.withZone()),
          optional(4, "day", Types.DateType.get()),
          optional(5, "big", Types.LongType.get()),
          optional(6, "single", Types.FloatType.get()),
          optional(7, "double", Types.DoubleType.get()),
          optional(8, "flag", Types.BooleanType.get()),
          optional(9, "time", Types.TimeType.get()),
          required(10, "local", Types.TimestampType.withoutZone()),
          optional(11, "uuid", Types.UUIDType.get()),
          optional(12, "fixed", Types.FixedType.ofLength(3)),
          optional(13, "binary", Types.BinaryType.get()),
          optional(14, "small", Types.DecimalType.of(7, 2)),
          optional(15, "large", Types.DecimalType.of(30, 4)),
          optional(16, "list", Types.ListType.ofOptional(20, Types.DoubleType.get())),
          optional(
              17,
              "map",
              Types.MapType.ofOptional(
                  21,
                  22,
                  Types.StringType.get(),
                  Types.ListType.ofRequired(23, Types.IntegerType.get()))),
          optional(
              18,
              "struct",
              Types.StructType.of(
                  optional(24, "inner", Types.IntegerType.get()),
                  required(25, "name", Types.StringType.get()))),
          optional(
              19,
              "items",
              Types.ListType.ofOptional(
                  26,
                  Types.StructType.of(
                      optional(27, "price", Types.FloatType.get()),
                      optional(28, "tag", Types.StringType.get())))));

  @TempDir static Path folder;
  private static Lake lake;

  @BeforeAll
  static void start() throws Exception {
    lake = new Lake(folder, /* inS3= */ false);
  }

  @AfterAll
  static void stop() throws Exception {
    lake.close();
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("lake.seeds", 3));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theRowsStayTheSame(int seed) throws Exception {
    RandomValues values = new RandomValues(new Random(seed));
    int version = 1 + seed % 3;
    Table table =
        lake.newTable(EVERY_TYPE)
            .withProperty("format-version", "" + version)
            .withProperty(
                "write.parquet.compression-codec",
                values.oneOf("zstd", "gzip", "snappy", "uncompressed"))
            .create();
    Rows rows = new Rows(table);
    List<Consumer<Table>> changes = new ArrayList<>(changes(values, version));
    Collections.shuffle(changes, values.random());
    for (int round = 0; round < 2; round++) {
      for (int step = 0; step < 4; step++) {
        changes.remove(0).accept(table);
        rows.append(values.rows(table.schema(), 1 + values.random().nextInt(40)));
        if (version > 1) {
          deleteSome(rows, values);
        }
      }
      List<String> before = rows.all();
      JsonNode result = lake.compact(table);

      assertThat(result.path("notes")).isEmpty();
      assertThat(rows.all()).containsExactlyElementsOf(before);
      checkFiles(rows);
      long snapshot = table.currentSnapshot().snapshotId();
      lake.compact(table);
      assertThat(table.currentSnapshot().snapshotId())
          .as("a second call does nothing")
          .isEqualTo(snapshot);
    }
    assertThat(lake.strayOutputs(table)).isEmpty();
  }

  private static List<Consumer<Table>> changes(RandomValues values, int version) {
    return List.of(
        table ->
            table
                .updateSchema()
                .updateColumn("n", Types.LongType.get())
                .updateColumn("single", Types.DoubleType.get())
                .updateColumn("small", Types.DecimalType.of(values.oneOf(9, 15, 25), 2))
                .updateColumn("items.price", Types.DoubleType.get())
                .commit(),
        table ->
            table
                .updateSchema()
                .renameColumn("time", "time of day")
                .renameColumn("struct.name", "title")
                .moveFirst("items")
                .commit(),
        table ->
            table
                .updateSchema()
                .deleteColumn("fixed")
                .deleteColumn("items.tag")
                .makeColumnOptional("local")
                .commit(),
        table ->
            table
                .updateSchema()
                .addColumn("struct", "later", Types.StringType.get())
                .addColumn("items", "count", Types.LongType.get())
                .addColumn("more", Types.ListType.ofOptional(1, Types.StringType.get()))
                .commit(),
        table -> {
          if (version == 3) {
            table
                .updateSchema()
                .addColumn("nanos", Types.TimestampNanoType.withoutZone())
                .addRequiredColumn("kind", Types.StringType.get(), Literal.of("old"))
                .commit();
          }
        },
        table ->
            table
                .updateSpec()
                .addField(
                    values.<Term>oneOf(
                        Expressions.day("ts"), Expressions.ref("day"), Expressions.ref("flag")))
                .commit(),
        table ->
            table
                .updateSpec()
                .addField(
                    values.<Term>oneOf(Expressions.bucket("big", 2), Expressions.bucket("text", 2)))
                .commit(),
        table -> sortAtRandom(table, values),
        table -> sortAtRandom(table, values),
        table ->
            table
                .updateProperties()
                .set("write.target-file-size-bytes", "20000")
                .set("write.object-storage.enabled", "true")
                .commit());
  }

  private static void sortAtRandom(Table table, RandomValues values) {
    ReplaceSortOrder order = table.replaceSortOrder();
    for (Term term :
        List.of(
            values.<Term>oneOf(
                Expressions.ref("text"),
                Expressions.ref("double"),
                Expressions.ref("flag"),
                Expressions.ref("binary"),
                Expressions.ref("struct.inner"),
                Expressions.hour("ts")),
            values.<Term>oneOf(
                Expressions.ref("big"),
                Expressions.ref("large"),
                Expressions.ref("small"),
                Expressions.ref("single")))) {
      NullOrder nulls = values.oneOf(NullOrder.values());
      order = values.random().nextBoolean() ? order.asc(term, nulls) : order.desc(term, nulls);
    }
    order.commit();
  }

  private static void deleteSome(Rows rows, RandomValues values) throws IOException {
    List<DataFile> files = rows.files();
    DataFile newest = Iterables.getLast(files);
    if (values.random().nextBoolean()) {
      rows.deletePositions(
          newest, values.random().longs(3, 0, newest.recordCount()).distinct().toArray());
    }
    if (values.random().nextBoolean()) {
      NestedField key = rows.table().schema().findField(values.oneOf("n", "text", "double"));
      rows.deleteEqual(
          files.get(values.random().nextInt(files.size())),
          key.name(),
          Arrays.asList(values.of(key), values.of(key)));
    }
  }

  /** A wrong partition, bound or order would hide rows from some query. */
  private static void checkFiles(Rows rows) throws IOException {
    Table table = rows.table();
    assertThat(table.currentSnapshot().summary()).containsEntry("total-delete-files", "0");
    for (DataFile file : rows.files()) {
      if (table.sortOrder().isSorted()) {
        assertThat(file.sortOrderId()).isEqualTo(table.sortOrder().orderId());
      }
      if (file.location().contains("/cuvee-")) {
        List<StructLike> stored = rows.inFile(file);
        assertThat(stored).hasSize((int) file.recordCount());
        if (table.sortOrder().isSorted()) {
          assertThat(stored)
              .isSortedAccordingTo(
                  SortOrderComparators.forSchema(table.schema(), table.sortOrder()));
        }
        PartitionKey key = new PartitionKey(table.specs().get(file.specId()), table.schema());
        for (StructLike row : stored) {
          key.partition(row);
          assertThat(
                  Comparators.forType(table.specs().get(file.specId()).partitionType())
                      .compare(key, file.partition()))
              .isZero();
        }
        table.schema().columns().stream()
            .filter(
                field ->
                    field.type().isPrimitiveType()
                        && file.valueCounts().containsKey(field.fieldId()))
            .forEach(
                field ->
                    checkFigures(
                        file,
                        field,
                        Lists.transform(
                            stored, table.schema().accessorForField(field.fieldId())::get)));
      }
    }
  }

  private static void checkFigures(DataFile file, NestedField field, List<Object> values) {
    int id = field.fieldId();
    Predicate<Object> isNaN =
        value -> value instanceof Number number && Double.isNaN(number.doubleValue());
    assertThat(file.valueCounts().get(id)).isEqualTo(values.size());
    assertThat(file.nullValueCounts().get(id))
        .isEqualTo(values.stream().filter(Objects::isNull).count());
    assertThat(file.nanValueCounts().getOrDefault(id, 0L))
        .isEqualTo(values.stream().filter(isNaN).count());
    Comparator<Object> order = Comparators.forType(field.type().asPrimitiveType());
    for (Object value : values.stream().filter(Objects::nonNull).filter(isNaN.negate()).toList()) {
      if (field.type().typeId() != Type.TypeID.UUID && file.upperBounds().containsKey(id)) {
        assertThat(
                order.compare(
                    Conversions.fromByteBuffer(field.type(), file.lowerBounds().get(id)), value))
            .as(field.name())
            .isNotPositive();
        assertThat(
                order.compare(
                    Conversions.fromByteBuffer(field.type(), file.upperBounds().get(id)), value))
            .as(field.name())
            .isNotNegative();
      }
    }
  }
}
