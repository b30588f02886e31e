package dev.cuvee.iceberg.projection;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.cuvee.controller.state.catalog.TableMetrics;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.format.merge.Loss;
import dev.cuvee.format.merge.Metrics;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.proto.SegmentRecord;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the helper columns that some live segment has lost, and parses each summary only once. */
final class LostHelpers {
  private record Basis(Schema schema, Metrics metrics) {}

  private final Cache<SegmentRecord, Set<String>> bySegment =
      CacheBuilder.newBuilder().weakKeys().build();
  private @Nullable Basis basis;

  Set<String> in(TableSnapshot table) {
    Basis current = new Basis(table.schema(), TableMetrics.of(table));
    if (current.metrics().answers() == null) {
      return Set.of();
    }
    if (!current.equals(basis)) {
      bySegment.invalidateAll();
      basis = current;
    }
    List<SegmentRecord> unseen =
        table.liveSegments().stream()
            .filter(segment -> bySegment.getIfPresent(segment) == null)
            .toList();
    Map<String, Loss> losses = TableMetrics.losses(table, unseen);
    for (SegmentRecord segment : unseen) {
      Loss loss = losses.get(segment.getFile());
      bySegment.put(segment, loss == null ? Set.of() : Set.copyOf(loss.columns()));
    }
    Set<String> lost = new HashSet<>();
    table
        .liveSegments()
        .forEach(segment -> lost.addAll(requireNonNull(bySegment.getIfPresent(segment))));
    return lost;
  }
}
