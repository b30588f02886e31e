package dev.cuvee.controller.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cuvee.format.page.Bounds;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.StoredChunk;
import dev.cuvee.format.segment.StoredRowGroup;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.proto.ColumnBounds;
import java.util.Map;
import java.util.Optional;

/**
 * The column bounds that the catalog keeps for brokers to skip segments by. They are of the stored
 * values, since text such as 2024-1-5 does not order as its time does.
 */
public final class SegmentBounds {
  private SegmentBounds() {}

  /** Those of the time column. */
  public static Map<String, ColumnBounds> of(SegmentReader segment, TableConfig table) {
    String time = table.timeColumnName();
    return time == null
        ? Map.of()
        : of(segment, time).map(bounds -> Map.of(time, bounds)).orElse(Map.of());
  }

  private static Optional<ColumnBounds> of(SegmentReader segment, String column) {
    Bounds all = null;
    for (StoredRowGroup group : segment.rowGroups()) {
      StoredChunk chunk = group.chunk(column);
      Bounds bounds = chunk == null ? null : chunk.info().bounds();
      if (bounds == null) {
        return Optional.empty();
      }
      all = all == null ? bounds : all.union(bounds);
    }
    return all == null ? Optional.empty() : asText(all);
  }

  private static Optional<ColumnBounds> asText(Bounds bounds) {
    ColumnBounds.Builder text = ColumnBounds.newBuilder();
    DataType type = bounds.type();
    if (type == DataType.STRING) {
      text.setMin(new String(bounds.minBytes(), UTF_8))
          .setMax(new String(bounds.maxBytes(), UTF_8));
    } else if (type.isByteString()) {
      return Optional.empty();
    } else if (type.isFloating()) {
      text.setMin(Double.toString(Double.longBitsToDouble(bounds.minLong())))
          .setMax(Double.toString(Double.longBitsToDouble(bounds.maxLong())));
    } else {
      text.setMin(Long.toString(bounds.minLong())).setMax(Long.toString(bounds.maxLong()));
    }
    return Optional.of(text.build());
  }
}
