package dev.cuvee.benchmarks.data;

import static dev.cuvee.benchmarks.data.Field.dimension;
import static dev.cuvee.benchmarks.data.Field.list;
import static dev.cuvee.benchmarks.data.Field.metric;
import static dev.cuvee.benchmarks.data.Field.text;
import static dev.cuvee.benchmarks.data.Field.time;
import static dev.cuvee.format.schema.DataType.BYTES;
import static dev.cuvee.format.schema.DataType.DOUBLE;
import static dev.cuvee.format.schema.DataType.INT;
import static dev.cuvee.format.schema.DataType.LONG;
import static dev.cuvee.format.schema.DataType.STRING;

import dev.cuvee.benchmarks.data.DataSet.Size;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.IntStream;

/** The data sets. After changing how one draws its values, delete its cached folders. */
public final class DataSets {
  private static final long DAY_MS = Duration.ofDays(1).toMillis();
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
  private static final List<String> DEVICES =
      List.of("phone", "desktop", "tablet", "tv", "console", "watch");
  private static final Size MILLION_ROWS = Size.ofOneDay(40, 25_000);
  private static final Field TIMELY = time(Row::time);
  private static final Field SOMETIMES_LATE =
      time(
          row ->
              row.onceIn(50) ? row.random().nextLong(DataSet.START_MS, row.endMs()) : row.time());

  public static final DataSet STANDARD =
      new DataSet("events", Size.ofOneDay(48, 100_000), 1, adEvents(SOMETIMES_LATE));
  public static final DataSet TINY_FILES =
      new DataSet("events", Size.ofOneDay(2_000, 500), 1, adEvents(SOMETIMES_LATE));
  public static final DataSet THOUSAND_ROWS =
      new DataSet("events", Size.fixed(10, 100, 1), 101, adEvents(SOMETIMES_LATE));
  public static final DataSet TEN_ROWS =
      new DataSet("timely", Size.fixed(2, 5, 1), 201, adEvents(TIMELY));
  public static final DataSet MONTH =
      new DataSet("month", Size.fixed(60, 1_000, 30), 301, adEvents(TIMELY));
  public static final DataSet BUSY_MONTH =
      new DataSet("month", new Size(60, 80_000, 30, true), 1_201, adEvents(TIMELY));
  public static final DataSet IN_TIME_ORDER =
      new DataSet(
          "ordered",
          MILLION_ROWS,
          401,
          adEvents(time(row -> DataSet.START_MS + row.index() * DAY_MS / row.count())));
  public static final DataSet WIDE =
      new DataSet("wide", Size.ofOneDay(20, 5_000), 501, manyColumns(199, 1));
  public static final DataSet MOSTLY_NULL =
      new DataSet("sparse", MILLION_ROWS, 601, manyColumns(24, 20));
  public static final DataSet MULTI_VALUE =
      new DataSet(
          "lists",
          MILLION_ROWS,
          701,
          List.of(
              TIMELY,
              text("site", row -> "site-" + row.zipf(20)),
              list("tags", STRING, 4, row -> "tag-" + row.zipf(200)),
              list("audiences", INT, 8, row -> row.zipf(5_000)),
              metric("views", LONG, row -> row.uniform(100))));
  public static final DataSet LONG_STRINGS =
      new DataSet(
          "logs",
          Size.ofOneDay(40, 10_000),
          801,
          List.of(
              TIMELY,
              text("service", row -> "service-" + row.zipf(30)),
              text("message", DataSets::uniqueMessage),
              metric("durationMs", LONG, row -> row.zipf(60_000))));
  public static final DataSet HOT_KEY =
      new DataSet(
          "hot",
          Size.ofOneDay(40, 100_000),
          901,
          List.of(
              TIMELY,
              text("tenant", row -> "tenant-" + (row.onceIn(20) ? row.uniform(100_000) : 0)),
              metric("calls", LONG, row -> row.uniform(1_000)),
              metric("cost", DOUBLE, DataSets::price)));
  public static final DataSet DUPLICATES =
      new DataSet("repeats", MILLION_ROWS, 1_001, repeating(adEvents(TIMELY)));
  public static final DataSet SKETCHES =
      new DataSet(
          "sketches",
          Size.ofOneDay(24, 5_000),
          1_101,
          List.of(
              TIMELY,
              text("site", row -> "site-" + row.zipf(20)),
              dimension("visitor", INT, DataSets::visitor),
              metric("theta", BYTES, row -> SketchCells.theta(visitor(row))),
              metric("hll", BYTES, row -> SketchCells.hll(visitor(row))),
              metric("kll", BYTES, row -> SketchCells.kll(visitor(row)))));

  private DataSets() {}

  /** The published totals depend on the order of these fields, since it is that of the draws. */
  private static List<Field> adEvents(Field time) {
    return List.of(
        time,
        text("page", row -> page(row.zipf(50_000))),
        text("country", row -> "country_" + row.zipf(60)),
        text("device", row -> DEVICES.get(row.zipf(DEVICES.size()))),
        text("browser", row -> "browser_" + row.zipf(8)),
        dimension("campaign", INT, row -> row.zipf(100) + 1_000),
        text("userId", row -> "u" + Long.toHexString((row.uniform(1_000_000) + 1L) * GOLDEN_RATIO)),
        metric("clicks", INT, row -> row.uniform(4)),
        metric("bytes", LONG, row -> row.uniform(200_000)),
        metric("revenue", DOUBLE, DataSets::price),
        metric("latencyMs", INT, row -> row.zipf(2_000) + 5));
  }

  private static String page(int item) {
    return "/catalog/section-" + (item % 97) + "/item-" + item;
  }

  private static double price(Row row) {
    return row.uniform(5_000) / 100.0;
  }

  /** The time, then strings, integers and both kinds of metric in turn. */
  private static List<Field> manyColumns(int count, int presentOnceIn) {
    List<Field> fields = new ArrayList<>(List.of(TIMELY));
    IntStream.range(0, count)
        .mapToObj(
            i ->
                switch (i % 4) {
                  case 0 -> text("label" + i, row -> "value-" + row.zipf(5 + 10 * i));
                  case 1 -> dimension("code" + i, INT, row -> row.zipf(100 * i));
                  case 2 -> metric("count" + i, LONG, row -> row.uniform(1_000 * i));
                  default -> metric("amount" + i, DOUBLE, DataSets::price);
                })
        .forEach(field -> fields.add(field.presentOnceIn(presentOnceIn)));
    return fields;
  }

  private static String uniqueMessage(Row row) {
    StringBuilder message = new StringBuilder("request");
    for (int hop = 3 + row.uniform(4); hop > 0; hop--) {
      UUID span = new UUID(row.random().nextLong(), row.random().nextLong());
      message.append(" passed span ").append(span);
    }
    return message.toString();
  }

  /** Makes each row a copy of one of half as many originals, which may lie in any file. */
  private static List<Field> repeating(List<Field> fields) {
    List<Field> copies = new ArrayList<>();
    for (Field field : fields) {
      long salt = field.spec().name().hashCode();
      copies.add(new Field(field.spec(), row -> field.cell().apply(original(row, salt))));
    }
    return copies;
  }

  private static Row original(Row row, long salt) {
    long id = row.own().nextLong(row.count() / 2 + 1);
    SplittableRandom random = new SplittableRandom((salt << 32) + id);
    return new Row(
        random, row.seed(), id, row.count(), DataSet.START_MS, DataSet.START_MS + DAY_MS);
  }

  private static int visitor(Row row) {
    return row.own().nextInt(10_000);
  }
}
