package dev.cuvee.engine;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.column.RowLevels;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldRole;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.format.time.TimeFormat;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * A seeded schema and rows for it. A value is a Long, Double, BigDecimal or String (hex for BYTES),
 * a list of those and of nulls, or null.
 */
final class RandomTable {
  static final String TIME = "t";
  static final long HOUR_MS = 3_600_000;

  /** A way to store the time, with the SQL that reads it as milliseconds. */
  record Clock(DataType type, String format, long tickMs, String sql) {}

  private static final List<Clock> CLOCKS =
      List.of(
          new Clock(DataType.TIMESTAMP, "TIMESTAMP", 1, "epoch_ms(t)"),
          new Clock(DataType.LONG, "1:MILLISECONDS:EPOCH", 1, "t"),
          new Clock(DataType.LONG, "EPOCH|MICROSECONDS", 1, "t // 1000"),
          new Clock(DataType.INT, "5:MINUTES:EPOCH", 300_000, "t::BIGINT * 300000"),
          new Clock(DataType.DOUBLE, "EPOCH|SECONDS", 1000, "t::BIGINT * 1000"),
          new Clock(DataType.STRING, "EPOCH|SECONDS", 1000, "t::BIGINT * 1000"),
          new Clock(
              DataType.LONG,
              "SIMPLE_DATE_FORMAT|yyyyMMddHHmm",
              60_000,
              "epoch_ms(strptime(t::VARCHAR, '%Y%m%d%H%M'))"),
          new Clock(
              DataType.STRING,
              "1:SECONDS:SIMPLE_DATE_FORMAT:dd MMM yyyy HH:mm:ss",
              1000,
              "epoch_ms(strptime(t, '%d %b %Y %H:%M:%S'))"));

  private record Spread(int variety, double nulls, int runLength, long salt) {}

  final Random random;
  final Clock clock;
  final Schema schema;
  private final long startMs;
  private final long spanMs;
  private final Map<String, Spread> spreads = new HashMap<>();

  RandomTable(long seed, int mostDimensions) {
    random = new Random(seed);
    random.nextLong();
    clock = pick(CLOCKS);
    startMs = pick(List.of(1_709_251_200_000L, 1_710_028_800_000L, -30 * HOUR_MS));
    spanMs = pick(List.of(HOUR_MS, 20 * HOUR_MS, 100 * HOUR_MS));
    List<FieldSpec> fields = new ArrayList<>();
    fields.add(FieldSpec.dateTime(TIME, clock.type, TimeFormat.parse(clock.format)));
    for (int i = random.nextInt(mostDimensions + 1); i > 0; i--) {
      DataType type = pick(List.of(DataType.values()));
      boolean list = type != DataType.JSON && random.nextInt(4) == 0;
      fields.add(list ? FieldSpec.multiValue("d" + i, type) : FieldSpec.dimension("d" + i, type));
    }
    List<DataType> numbers =
        List.of(DataType.INT, DataType.LONG, DataType.FLOAT, DataType.DOUBLE, DataType.BIG_DECIMAL);
    for (int i = random.nextInt(5); i > 0; i--) {
      fields.add(FieldSpec.metric("m" + i, pick(numbers)));
    }
    int widest = pick(List.of(2, 5, 1_000_000));
    for (FieldSpec field : fields) {
      int variety = pick(List.of(1, 2, 3, 300, 20_000, 1_000_000));
      spreads.put(
          field.name(),
          new Spread(
              field.role() == FieldRole.METRIC ? variety : Math.min(variety, widest),
              pick(List.of(0.0, 0.0, 0.0, 0.02, 0.5, 0.99, 1.0)),
              pick(List.of(1, 1, 1, 40)),
              random.nextLong()));
    }
    schema = new Schema("random", fields);
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  List<String> names(FieldRole role) {
    return schema.fields().stream().filter(f -> f.role() == role).map(FieldSpec::name).toList();
  }

  /** Each column's values, in the order of the stored schema. */
  List<List<Object>> rows(SegmentSchema stored, int count) {
    return stored.columns().stream().map(column -> values(column, count)).toList();
  }

  private List<Object> values(Column column, int count) {
    Spread spread = spreads.get(column.name());
    List<Object> values = new ArrayList<>();
    for (int row = 0; row < count; row++) {
      values.add(row % spread.runLength == 0 ? cell(column, spread) : values.get(row - 1));
    }
    return values;
  }

  private Object cell(Column column, Spread spread) {
    if (column.name().equals(TIME)) {
      long step = Math.max(clock.tickMs, spanMs / spread.variety / clock.tickMs * clock.tickMs);
      long millis = startMs + step * random.nextLong(Math.max(1, spanMs / step));
      TimeFormat format = TimeFormat.parse(clock.format);
      return switch (clock.type) {
        case STRING -> format.toText(millis);
        case TIMESTAMP -> (Object) (millis * 1000);
        case DOUBLE -> (Object) (double) format.toNumber(millis);
        default -> (Object) format.toNumber(millis);
      };
    }
    if (random.nextDouble() < spread.nulls) {
      return null;
    }
    return column.multiValue()
        ? IntStream.range(0, (spread.nulls > 0 ? 0 : 1) + random.nextInt(3))
            .mapToObj(i -> random.nextDouble() < spread.nulls / 2 ? null : value(column, spread))
            .toList()
        : value(column, spread);
  }

  private Object value(Column column, Spread spread) {
    int choice = random.nextInt(spread.variety);
    long bits = (spread.salt + choice) * 0x9E3779B97F4A7C15L;
    boolean metric = column.name().startsWith("m");
    // Metrics are quarters of modest size, so that their sums are exact in any order.
    long number = metric || spread.salt % 2 == 0 ? choice - spread.variety / 3L : bits;
    long edge = choice % 2 == 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
    boolean atEdge = !metric && choice < 2 && spread.salt % 3 == 0;
    String hex = HexFormat.of().toHexDigits(bits);
    return switch (column.type()) {
      case INT -> (Object) (long) (int) (atEdge ? edge >> 32 : number);
      case LONG -> (Object) (atEdge ? edge : number);
      case TIMESTAMP -> (Object) (number >> 12);
      case DATE -> (Object) (number % 100_000);
      case BOOLEAN -> (Object) (bits >>> 63);
      case FLOAT -> (Object) (double) (number / 4f);
      case DOUBLE -> (Object) (atEdge ? edge / 0.0 : number / 4.0);
      case BIG_DECIMAL -> BigDecimal.valueOf(number, metric ? 2 : 7).setScale(column.scale());
      case JSON -> "{\"k\":" + number + "}";
      case BYTES -> hex.substring(0, 2 * (choice % 9));
      case STRING -> text(choice, hex, spread);
    };
  }

  private static String text(int choice, String hex, Spread spread) {
    List<String> awkward = List.of("", "null", "a", "a\0", "é", "😀", "\uFFFD", "x".repeat(300));
    if (choice < awkward.size() && spread.salt % 2 == 0) {
      return awkward.get(choice);
    }
    return (spread.salt % 3 == 0 ? "/a/long/shared/prefix/" : "") + hex.substring(choice % 12);
  }

  /** Writes a segment, in row groups of up to {@code groupRows}. */
  static Path write(Path file, SegmentSchema stored, List<List<Object>> columns, int groupRows)
      throws IOException {
    int rows = columns.get(0).size();
    try (SegmentWriter writer = new SegmentWriter(file, stored)) {
      for (int from = 0; from < rows; from += groupRows) {
        List<ColumnVector> vectors = new ArrayList<>();
        for (Column column : stored.columns()) {
          ColumnVector vector = new ColumnVector(column);
          List<Object> values = columns.get(vectors.size());
          values.subList(from, Math.min(rows, from + groupRows)).forEach(v -> add(v, vector));
          vectors.add(vector);
        }
        writer.write(vectors);
      }
      writer.finish();
    }
    return file;
  }

  private static void add(Object value, ColumnVector vector) {
    if (value == null) {
      vector.addNull();
    } else if (value instanceof List<?> list) {
      BitSet nulls = new BitSet();
      IntStream.range(0, list.size()).forEach(slot -> nulls.set(slot, list.get(slot) == null));
      list.stream().filter(Objects::nonNull).forEach(element -> add(element, vector));
      vector.endList();
      vector.setLevels(vector.rowCount() - 1, RowLevels.ofList(list.size(), nulls));
    } else if (value instanceof Double number) {
      vector.addDouble(number);
    } else if (value instanceof BigDecimal decimal) {
      vector.addDecimal(decimal);
    } else if (value instanceof Number number) {
      vector.addLong(number.longValue());
    } else if (vector.column().type() == DataType.BYTES) {
      vector.addBytes(HexFormat.of().parseHex((String) value));
    } else {
      vector.addString((String) value);
    }
  }
}
