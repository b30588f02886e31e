package dev.cuvee.format.segment;

import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.column.TimeColumn;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.time.Micros;
import dev.cuvee.format.time.TimeRange;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the values of some chunks add to a segment's summary. */
record ChunkFacts(
    Map<String, MetricTotals> totals,
    @Nullable TimeRange time,
    boolean hasMicros,
    Map<String, Integer> partitions) {

  static final ChunkFacts NONE = ofTotals(Map.of());

  /** The id of rows that lie in several partitions. */
  private static final Integer MIXED = Integer.MIN_VALUE;

  /** Whether a summary says anything about this column. */
  static boolean covers(SegmentSchema schema, String column) {
    TimeColumn time = schema.time();
    return isMetric(schema, column)
        || (time != null && time.name().equals(column))
        || schema.partitions().stream().anyMatch(by -> by.column().equals(column));
  }

  static ChunkFacts of(SegmentSchema schema, ColumnVector vector) {
    String name = vector.column().name();
    TimeColumn time = schema.time();
    Map<String, Integer> partitions = new HashMap<>();
    for (Partitioning by : schema.partitions()) {
      if (by.column().equals(name)) {
        int[] ids = by.partitionsOf(vector);
        partitions.put(by.key(), Arrays.stream(ids).allMatch(id -> id == ids[0]) ? ids[0] : MIXED);
      }
    }
    boolean isTime = time != null && time.name().equals(name);
    return new ChunkFacts(
        isMetric(schema, name) ? Map.of(name, MetricTotals.of(vector)) : Map.of(),
        time != null && isTime ? TimeRange.of(time.millis(vector), vector.rowCount()) : null,
        isTime && hasMicros(vector),
        partitions);
  }

  private static boolean hasMicros(ColumnVector times) {
    long[] values = times.values();
    long parts = 0;
    for (int row = 0, rows = times.column().type() == DataType.TIMESTAMP ? times.rowCount() : 0;
        row < rows && parts == 0;
        row++) {
      parts = values[row] % Micros.PER_MILLI;
    }
    return parts != 0;
  }

  static ChunkFacts ofTotals(Map<String, MetricTotals> totals) {
    return new ChunkFacts(totals, null, false, Map.of());
  }

  /** A helper's totals depend on other columns, so they are counted apart from its pages. */
  static ChunkFacts ofHelper(String helper, HelperValues.RowReader rows) throws IOException {
    return ofTotals(Map.of(helper, HelperValues.totals(helper, rows)));
  }

  private static boolean isMetric(SegmentSchema schema, String column) {
    return schema.metrics().contains(column) && !HelperColumn.isHidden(column);
  }

  static ChunkFacts sum(List<ChunkFacts> all) {
    Map<String, MetricTotals> totals = new HashMap<>();
    Map<String, Integer> partitions = new HashMap<>();
    for (ChunkFacts facts : all) {
      facts.totals.forEach((name, more) -> totals.merge(name, more, MetricTotals::plus));
      facts.partitions.forEach(
          (key, id) -> partitions.merge(key, id, (a, b) -> a.equals(b) ? a : MIXED));
    }
    TimeRange time =
        all.stream()
            .map(ChunkFacts::time)
            .filter(Objects::nonNull)
            .reduce(TimeRange::union)
            .orElse(null);
    return new ChunkFacts(totals, time, all.stream().anyMatch(ChunkFacts::hasMicros), partitions);
  }

  SegmentSummary summary(long rows, Folding folding) {
    Map<String, Integer> whole = new HashMap<>(partitions);
    whole.values().removeIf(MIXED::equals);
    return new SegmentSummary(new Ledger(rows, totals), time, whole, folding, hasMicros);
  }
}
