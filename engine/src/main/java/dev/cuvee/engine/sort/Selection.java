package dev.cuvee.engine.sort;

import dev.cuvee.engine.input.MergeInput;
import dev.cuvee.engine.rows.Rows;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.filter.RowFilter;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.partition.ShardHash;
import dev.cuvee.format.segment.StoredRowGroup;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Leaves out of a batch the rows that the filter drops and those that other parts will write. */
final class Selection {
  private final MergeSpec spec;
  private final int part;
  private final int parts;
  private final MergeInput input;
  private final RowLayout layout;
  private final @Nullable RowFilter filter;

  Selection(MergeSpec spec, MergeInput input, RowLayout layout, int part, int parts) {
    this.spec = spec;
    this.part = part;
    this.parts = parts;
    this.input = input;
    this.layout = layout;
    this.filter = spec.rowFilter().orElse(null);
  }

  boolean keepsAll() {
    return filter == null && parts == 1;
  }

  /** The rows are those of the groups. Every part drops the same rows, so only the first tells. */
  Rows apply(List<StoredRowGroup> groups, Rows rows, Consumer<Rows> dropped) throws IOException {
    Rows kept = rows;
    if (filter != null) {
      boolean[] matches = matches(groups, rows.count());
      if (part == 0) {
        dropped.accept(pick(rows, row -> !matches[row]));
      }
      kept = pick(rows, row -> matches[row]);
    }
    return parts == 1 || kept.count() == 0 ? kept : pick(kept, inThisPart(kept));
  }

  /** Whether the filter keeps each row of the groups. */
  boolean[] matches(List<StoredRowGroup> groups, int rows) throws IOException {
    boolean[] matches = new boolean[rows];
    if (filter == null) {
      Arrays.fill(matches, true);
      return matches;
    }
    int first = 0;
    for (StoredRowGroup group : groups) {
      System.arraycopy(input.matches(filter, group), 0, matches, first, group.rows());
      first += group.rows();
    }
    return matches;
  }

  /** It goes by values, never by packed words, which minions of other sizes lay out otherwise. */
  private IntPredicate inThisPart(Rows rows) {
    if (spec.layout().sharding() != null) {
      return row -> Math.floorMod(layout.cells().shardNumber(rows, row), parts) == part;
    }
    List<Column> key = RowLayout.hashedColumns(spec, input, List.of());
    int[] hashes =
        new ShardHash().hashes(key.stream().map(column -> layout.unpack(rows, column)).toList());
    return row -> ShardHash.shardOf(hashes[row], parts) == part;
  }

  private static Rows pick(Rows rows, IntPredicate wanted) {
    int[] picks = IntStream.range(0, rows.count()).filter(wanted).toArray();
    return rows.gather(picks, picks.length, rows.shape());
  }
}
