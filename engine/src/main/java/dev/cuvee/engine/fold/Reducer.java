package dev.cuvee.engine.fold;

import dev.cuvee.engine.rows.RowSorter;
import dev.cuvee.engine.rows.Rows;
import dev.cuvee.format.merge.MergeType;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Sorts rows and, unless they are to be concatenated, folds equal keys. One per thread. */
public final class Reducer {
  private final MergeType type;
  private final List<Fold> folds;
  private final RowSorter sorter = new RowSorter();
  private final Groups groups = new Groups(sorter);

  /** Together, the folds fill in all that lies outside the key. */
  public Reducer(MergeType type, List<Fold> folds) {
    this.type = type;
    this.folds = folds;
  }

  /**
   * Returns new rows, no larger than they need be, and hands over the copies that a dedup drops.
   */
  public Rows reduce(Rows rows, Consumer<Rows> dropped) {
    if (type == MergeType.CONCAT) {
      return rows.gather(sorter.sort(rows), rows.count(), rows.shape());
    }
    groups.part(rows);
    if (groups.count == rows.count()) {
      return rows.gather(groups.firstRows, rows.count(), rows.shape());
    }
    if (type == MergeType.DEDUP) {
      int[] copies =
          IntStream.range(0, rows.count())
              .filter(row -> groups.firstRows[groups.groupOfRow[row]] != row)
              .toArray();
      dropped.accept(rows.gather(copies, copies.length, rows.shape()));
    }
    Rows result = rows.gather(groups.firstRows, groups.count, rows.shape().keyOnly());
    for (Fold fold : folds) {
      fold.fold(rows, groups, result);
    }
    return result;
  }
}
