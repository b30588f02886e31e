package dev.cuvee.it.lake;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.cuvee.cli.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code cuvee iceberg compact}: what it leaves alone, its rollups and its upkeep. */
class OneRunTest {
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

  private static Shell run(int expectedCode, Table table, String... settings) {
    Shell cuvee = new Shell();
    assertThat(
            cuvee.run(
                Stream.concat(
                        Stream.of("iceberg", "compact"),
                        lake.flags(Lake.nameOf(table), settings).stream())
                    .toArray()))
        .as(cuvee.err)
        .isEqualTo(expectedCode);
    return cuvee;
  }

  @Test
  void aDryRunAndAnEmptyTableChangeNothing() throws IOException {
    Events events = new Events(lake, 2);
    assertThat(run(0, events.table).out).isEqualTo("Nothing to rewrite\n");
    events.add(0).add(0);

    assertThat(
            new Shell("--dry-run")
                .ok(
                    Stream.concat(
                            Stream.of("iceberg", "compact"),
                            lake.flags(Lake.nameOf(events.table)).stream())
                        .toArray()))
        .startsWith("Compact 2 files");
    assertThat(events.rows.files()).hasSize(2);
  }

  @Test
  void filesGrowToTheTargetSize() throws IOException {
    Schema schema = new Schema(required(1, "id", Types.UUIDType.get()));
    Rows rows =
        new Rows(
            lake.newTable(schema).withProperty("write.target-file-size-bytes", "1500000").create());
    for (int file = 0; file < 25; file++) {
      rows.append(new RandomValues(new Random(file)).rows(schema, 10_000));
    }
    List<String> before = rows.all();
    lake.compact(rows.table());

    assertThat(rows.files()).hasSize(3).allMatch(file -> file.fileSizeInBytes() < 1_650_000);
    assertThat(rows.all()).isEqualTo(before);
  }

  @Test
  void avroAndDamagedFilesAreLeftAloneWithTheirReason() throws IOException {
    Events events = new Events(lake, 2).add(0).add(0).add(0);
    events.rows.append(List.of(events.rows.of(Events.START)), FileFormat.AVRO);
    DataFile damaged = events.rows.files().get(1);
    Files.writeString(PlainFiles.pathOf(damaged.location()), "not Parquet at all");

    assertThat(run(0, events.table).out)
        .contains(
            "Files: 2 to 1",
            "Files in AVRO are left alone: 1",
            "Left alone: " + damaged.location());
    assertThat(run(0, events.table).out).doesNotContain("Files: ");
    assertThat(lake.strayOutputs(events.table)).isEmpty();
  }

  @Test
  void importedFilesAreReadByTheNameMappingAndTheirPartition() throws Exception {
    Schema schema =
        new Schema(
            required(1, "city", Types.StringType.get()),
            optional(2, "ids", Types.ListType.ofOptional(3, Types.LongType.get())));
    Table table =
        lake.newTable(schema)
            .withPartitionSpec(PartitionSpec.builderFor(schema).identity("city").build())
            .create();
    table
        .updateProperties()
        .set(
            "schema.name-mapping.default",
            NameMappingParser.toJson(MappingUtil.create(table.schema())))
        .commit();
    for (int id : List.of(1, 2)) {
      Path file = folder.resolve("imported-" + id + ".parquet");
      try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
          Statement sql = duck.createStatement()) {
        sql.execute("copy (select 'x' as unknown, [%d, null] as ids) to '%s'".formatted(id, file));
      }
      table
          .newAppend()
          .appendFile(
              DataFiles.builder(table.spec())
                  .withPath(file.toString())
                  .withPartitionPath("city=Nice")
                  .withRecordCount(1)
                  .withFileSizeInBytes(Files.size(file))
                  .build())
          .commit();
    }
    table.updateSchema().renameColumn("ids", "keys").commit();
    lake.compact(table);

    Rows rows = new Rows(table);
    assertThat(rows.files()).hasSize(1);
    assertThat(rows.all()).containsExactly("(Nice|[1, null])", "(Nice|[2, null])");
  }

  @Test
  void aSortKeepsTheInnerListsOfRowsWithoutANull() throws IOException {
    Schema schema =
        new Schema(
            required(1, "n", Types.IntegerType.get()),
            required(
                2,
                "lists",
                Types.ListType.ofRequired(
                    3, Types.ListType.ofRequired(4, Types.IntegerType.get()))));
    Rows rows =
        new Rows(
            lake.newTable(schema)
                .withSortOrder(SortOrder.builderFor(schema).asc("n").build())
                .create());
    rows.append(
        List.of(rows.of(2, List.of(List.of(1), List.of(2, 3))), rows.of(1, List.of(List.of(4)))));

    assertThat(lake.compact(rows.table()).path("filesOut").asInt()).isOne();
    assertThat(rows.all()).containsExactly("(1|[[4]])", "(2|[[1], [2, 3]])");
  }

  @Test
  void aGroupWhoseRowsAreAllDeletedLeavesNoFile() throws IOException {
    Events events = new Events(lake, 2).add(0);
    events.table.replaceSortOrder().asc("id").commit();
    events.rows.deletePositions(events.rows.files().get(0), 0, 1, 2, 3);
    lake.compact(events.table);

    assertThat(events.table.currentSnapshot().summary())
        .containsEntry("total-data-files", "0")
        .containsEntry("total-delete-files", "0");
  }

  @Test
  void aTableWithAnUnknownTypeIsLeftAlone() throws IOException {
    Events events = new Events(lake, 3).add(0).add(0);
    events.table.updateSchema().addColumn("extra", Types.VariantType.get()).commit();

    assertThat(run(0, events.table).out)
        .isEqualTo("The table is left alone. The column 'extra' has the type variant\n");
  }

  @Test
  void anEqualityDeleteOnADroppedColumnStillCounts() throws IOException {
    Events events = new Events(lake, 2).add(0).add(0);
    events.rows.deleteEqual(events.rows.files().get(0), "id", List.of(0L, 5L));
    events.table.updateSchema().deleteColumn("id").commit();
    lake.compact(events.table);

    assertThat(events.rows.all())
        .map(row -> Splitter.on('|').splitToList(row).get(2))
        .containsExactly("1", "2", "3", "3", "4", "4");
  }

  @Test
  void oldRowsAreRolledUpOnceAndLateOnesJoinThem() throws IOException {
    Events events = new Events(lake, 3).add(0, 1).add(0);
    events.rows.append(List.of(events.rows.of(OffsetDateTime.now(ZoneOffset.UTC), "Nice", 99L)));
    lake.compact(events.table, Events.hourlyWith());

    assertThat(events.table.currentSnapshot().operation()).isEqualTo("overwrite");
    assertThat(events.rows.all())
        .hasSize(5)
        .containsAll(Events.hourly(0, 2))
        .containsAll(Events.hourly(1, 1))
        .anyMatch(row -> row.contains("Nice|99"));
    assertThat(lake.compact(events.table, Events.hourlyWith()).path("filesIn").asInt()).isZero();

    events.add(1);
    assertThat(lake.compact(events.table, Events.hourlyWith()).path("filesIn").asInt())
        .isEqualTo(2);
    assertThat(events.rows.all()).hasSize(5).containsAll(Events.hourly(1, 2));
  }

  @Test
  void roundedRowsMoveToThePartitionOfTheirNewTime() throws IOException {
    Events events = new Events(lake, 2).add(0, 1, 2);
    events.table.replaceSortOrder().desc("city").commit();
    lake.compact(
        events.table,
        Events.hourlyWith(
            "monthly.mergeType=rollup",
            "monthly.bucketTimePeriod=P1M",
            "monthly.roundBucketTimePeriod=P1M"));

    assertThat(events.rows.where(Expressions.lessThan("ts", "2024-03-01T01:00:00Z")))
        .containsExactly("(2024-03-01T00:00Z|Lyon|null|30|3.00|3.5)");
    assertThat(events.rows.files()).hasSize(1);
  }

  @Test
  void aColumnThatIsNotDeclaredStopsTheRollupButNotTheCompaction() throws IOException {
    Events events = new Events(lake, 2).add(0).add(0);
    events.table.updateSchema().addColumn("device", Types.StringType.get()).commit();

    assertThat(run(1, events.table, Events.hourlyWith()).out)
        .contains("Files: 2 to 1, rows: 8 to 8", "the column 'device' is not declared");
  }

  @Test
  void aTableWhoseRowsHaveAnIdentityIsNotRolledUp() throws IOException {
    Events upserted = new Events(lake, 2).add(0);
    upserted.rows.deleteEqual(upserted.rows.files().get(0), "id", List.of(0L));
    Events keyed = new Events(lake, 2).add(0);
    keyed.table.updateSchema().setIdentifierFields("ts").commit();

    assertThat(run(1, upserted.table, Events.hourlyWith()).out).contains("equality deletes");
    assertThat(run(1, keyed.table, Events.hourlyWith()).out).contains("identifier fields");
    assertThat(upserted.rows.all()).hasSize(3);
    assertThat(keyed.rows.all()).hasSize(4);
  }

  @Test
  void totalsThatDoNotFitAndNaNAreLeftAlone() throws IOException {
    Events events = new Events(lake, 2).add(0, 1, 2);
    events.rows.append(
        List.of(
            events.rows.of(Events.START, "Lyon", 9L, Integer.MAX_VALUE),
            events.rows.of(Events.START.plusDays(1), "Lyon", 9L, 1, null, Float.NaN)));

    assertThat(run(0, events.table, Events.hourlyWith()).out)
        .contains("A total of 'clicks' does not fit its type int", "The metric 'peak' holds NaN");
    assertThat(events.rows.all())
        .hasSize(10)
        .containsAll(Events.hourly(1, 1))
        .containsAll(Events.hourly(2, 1));
    assertThat(lake.compact(events.table, Events.hourlyWith()).path("filesIn").asInt()).isZero();
  }

  @Test
  void snapshotsExpireAndManifestsAreJoinedOnlyWhenAsked() throws IOException {
    Events events = new Events(lake, 2).add(0).add(1).add(2).add(2);
    List<String> before = events.rows.all();
    lake.compact(events.table);
    assertThat(events.table.snapshots()).hasSize(5);

    lake.compact(events.table, "expireSnapshots=0d", "rewriteManifests=true");
    assertThat(events.table.snapshots()).hasSize(1);
    assertThat(events.table.currentSnapshot().dataManifests(events.table.io())).hasSize(1);
    assertThat(events.rows.all()).isEqualTo(before);
  }

  @Test
  void mistakesAreNamed() {
    Table table = new Events(lake, 2).table;

    assertThat(run(2, table, "expireSnapshot=5d").err).contains("did you mean expireSnapshots");
    assertThat(run(2, table, Events.hourlyWith("peak.aggregationType=avg")).err)
        .contains("peak.aggregationType");
    assertThat(run(2, table, "hourly.bucketTimePeriod=1d").err).contains("timeColumn");
    assertThat(new Shell().refused("iceberg", "compact", "--uri", lake.uri, "--table", "db.none"))
        .contains("cannot be used");
    assertThat(
            new Shell()
                .refused(
                    Stream.concat(Stream.of("iceberg", "compact"), lake.flags("db.none").stream())
                        .toArray()))
        .contains("no table db.none");
  }
}
