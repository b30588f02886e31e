package dev.cuvee.controller.state.segments;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Streams;
import dev.cuvee.format.merge.Arrangement;
import dev.cuvee.format.page.Bounds;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.segment.Partitioning;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.StoredChunk;
import dev.cuvee.format.segment.StoredRowGroup;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.time.Micros;
import dev.cuvee.proto.ColumnBounds;
import dev.cuvee.proto.HashShard;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The column bounds that the catalog keeps for readers to skip segments by. They are of the stored
 * values, since text such as 2024-1-5 does not order as its time does.
 */
public final class SegmentBounds {
  private SegmentBounds() {}

  /** Those of the time column, and of the columns that sort, shard or partition the table. */
  static Map<String, ColumnBounds> of(SegmentReader segment, TableConfig table) {
    Arrangement arrangement = Arrangement.fromProperties(segment.properties());
    Map<String, ColumnBounds> all = new HashMap<>();
    Streams.concat(
            Stream.of(table.timeColumnName(), arrangement.sortedBy()),
            arrangement.shardedBy().stream(),
            table.sortedColumns().stream(),
            table.segmentSchema().partitions().stream().map(Partitioning::column))
        .filter(Objects::nonNull)
        .forEach(column -> of(segment, column).ifPresent(bounds -> all.put(column, bounds)));
    return all;
  }

  /** Empty unless the segment's rows were chosen by their hash. */
  public static Optional<HashShard> shardOf(SegmentReader segment) {
    Arrangement arrangement = Arrangement.fromProperties(segment.properties());
    return Optional.ofNullable(arrangement.shard())
        .map(
            shard ->
                HashShard.newBuilder()
                    .addAllColumns(arrangement.shardedBy())
                    .setIndex(shard.index())
                    .setCount(shard.count())
                    .build());
  }

  private static Optional<ColumnBounds> of(SegmentReader segment, String column) {
    Bounds all = null;
    for (StoredRowGroup group : segment.rowGroups()) {
      StoredChunk chunk = group.chunk(column);
      if (chunk != null && chunk.info().values() == 0) {
        continue;
      }
      Bounds bounds =
          chunk == null || chunk.info().column().multiValue() ? null : chunk.info().bounds();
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
    } else if (type.isByteString() || type == DataType.BOOLEAN) {
      return Optional.empty();
    } else if (type == DataType.TIMESTAMP) {
      long minMs = Micros.floorMillis(bounds.minLong());
      long maxMs = Micros.ceilMillis(bounds.maxLong());
      text.setMin(Long.toString(minMs))
          .setMax(Long.toString(maxMs))
          .setMicrosAboveMin((int) (bounds.minLong() - minMs * Micros.PER_MILLI))
          .setMicrosBelowMax((int) (maxMs * Micros.PER_MILLI - bounds.maxLong()));
    } else if (type == DataType.DATE) {
      text.setMin(LocalDate.ofEpochDay(bounds.minLong()).toString())
          .setMax(LocalDate.ofEpochDay(bounds.maxLong()).toString());
    } else if (type.isFloating()) {
      text.setMin(Double.toString(Double.longBitsToDouble(bounds.minLong())))
          .setMax(Double.toString(Double.longBitsToDouble(bounds.maxLong())));
    } else {
      text.setMin(Long.toString(bounds.minLong())).setMax(Long.toString(bounds.maxLong()));
    }
    return Optional.of(text.build());
  }
}
