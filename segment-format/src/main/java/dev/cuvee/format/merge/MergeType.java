package dev.cuvee.format.merge;

/** What a merge does with rows that are alike. */
public enum MergeType {
  /** Keeps every row. */
  CONCAT,
  /** Rounds the time, and folds rows that are then equal in all but their metrics into one. */
  ROLLUP,
  /** Keeps one of the rows that are equal in every column. */
  DEDUP
}
