package dev.cuvee.it.lake;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import java.io.IOException;
import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;

/** A small table of events, partitioned by day. */
final class Events {
  static final Schema SCHEMA =
      new Schema(
          required(1, "ts", Types.TimestampType.withZone()),
          optional(2, "city", Types.StringType.get()),
          optional(3, "id", Types.LongType.get()),
          optional(4, "clicks", Types.IntegerType.get()),
          optional(5, "price", Types.DecimalType.of(7, 2)),
          optional(6, "peak", Types.FloatType.get()));

  /** By the hour, without the ids. */
  static final List<String> HOURLY =
      List.of(
          "timeColumn=ts",
          "dimensions=city,id",
          "clicks.aggregationType=sum",
          "price.aggregationType=sum",
          "peak.aggregationType=max",
          "hourly.mergeType=rollup",
          "hourly.bucketTimePeriod=1d",
          "hourly.bufferTimePeriod=1d",
          "hourly.roundBucketTimePeriod=1h",
          "hourly.eraseDimensionValues=id");

  static final OffsetDateTime START = OffsetDateTime.parse("2024-03-01T00:00:00Z");

  final Table table;
  final Rows rows;
  private long nextId;

  Events(Lake lake, int formatVersion) {
    table =
        lake.newTable(SCHEMA)
            .withPartitionSpec(PartitionSpec.builderFor(SCHEMA).day("ts").build())
            .withProperty("format-version", "" + formatVersion)
            .withProperty("commit.retry.min-wait-ms", "1")
            .create();
    rows = new Rows(table);
  }

  /**
   * Adds a file of four rows to each of the days. Two are in each of the first two hours, and their
   * ids count from 0.
   */
  Events add(int... days) throws IOException {
    List<Record> added = new ArrayList<>();
    for (int day : days) {
      for (int row = 0; row < 4; row++) {
        added.add(
            rows.of(
                START.plusDays(day).plusMinutes(25L * row + 10).plusNanos(1_000),
                "Lyon",
                nextId++,
                row + 1,
                new BigDecimal("0.25"),
                row + 0.5f));
      }
    }
    rows.append(added);
    return this;
  }

  static String[] hourlyWith(String... more) {
    return Stream.concat(HOURLY.stream(), Stream.of(more)).toArray(String[]::new);
  }

  /** What {@link #HOURLY} makes of one day's files. */
  static List<String> hourly(int day, int files) {
    BigDecimal price = new BigDecimal("0.50").multiply(BigDecimal.valueOf(files));
    return List.of(
        "(%s|Lyon|null|%d|%s|1.5)".formatted(START.plusDays(day), 3 * files, price),
        "(%s|Lyon|null|%d|%s|3.5)".formatted(START.plusDays(day).plusHours(1), 7 * files, price));
  }
}
