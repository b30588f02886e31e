package dev.cuvee.engine.fold;

import dev.cuvee.engine.rows.Rows;

/**
 * Fills in some words or strings of each group's row. A fold never sees a null: a null row holds a
 * value that changes nothing, and {@link WordFolds#anyBit} folds the bits that tell it is null.
 */
public interface Fold {
  /** The result has a row for each group, whose words are still zero. Safe from many threads. */
  void fold(Rows rows, Groups groups, Rows result);
}
