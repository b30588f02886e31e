package dev.cuvee.format.merge;

/**
 * What a merge says of the rows that are not in its output.
 *
 * @param foldedRows the rows that a rollup folded into others, or that a dedup dropped
 */
public record MergeReport(long foldedRows) {}
