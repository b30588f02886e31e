package dev.cuvee.engine;

import dev.cuvee.engine.input.MergeInput;
import dev.cuvee.engine.output.SegmentOutput;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.OutputLayout;
import dev.cuvee.format.segment.Partitioning;
import dev.cuvee.format.segment.StoredRowGroup;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.format.time.TimeRange;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A merge in which no row moves: the input's row groups go to the output as they come. */
public final class Concatenation {
  private Concatenation() {}

  /** Whether the spec neither joins, sorts, shards, rounds nor fills rows. */
  public static boolean movesNoRow(MergeSpec spec) {
    return spec.type() == MergeType.CONCAT
        && spec.changes().rounding() == null
        && !spec.metrics().hasSources()
        && spec.layout().sharding() == null
        && spec.layout().sortedBy().isEmpty();
  }

  static boolean suffices(MergeSpec spec, MergeInput input) {
    OutputLayout layout = spec.layout();
    // A row group that is cut is decoded once for each piece, so the pieces must be few.
    return movesNoRow(spec)
        && spec.changes().filter() == null
        && layout.borders().isEmpty()
        && inOneBucket(layout.bucket(), input)
        && layout.partitions().stream().allMatch(by -> inOnePartition(by, input))
        && input.groups().stream().allMatch(group -> group.rows() <= layout.maxRows());
  }

  private static boolean inOneBucket(@Nullable TimeGrain bucket, MergeInput input) {
    if (bucket == null) {
      return true;
    }
    TimeRange range = input.timeRange();
    return bucket.floor(range.startMs()) == bucket.floor(range.endMs());
  }

  static boolean inOnePartition(Partitioning by, MergeInput input) {
    List<@Nullable Integer> ids =
        input.segments().stream()
            .<@Nullable Integer>map(segment -> segment.summary().partitions().get(by.key()))
            .distinct()
            .toList();
    // A value may hash elsewhere once its column is widened.
    Column column = input.outputSchema().column(by.column());
    return ids.size() == 1
        && ids.get(0) != null
        && input.segments().stream().allMatch(segment -> segment.columns().contains(column));
  }

  static void run(MergeInput input, SegmentOutput output) throws IOException {
    for (StoredRowGroup group : input.groups()) {
      output.add(new FilteredRowGroup(input, group, new BitSet()));
    }
  }
}
