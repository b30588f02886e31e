/**
 * What a merge must do, as the planner tells it to the engine, and the proof that it did. Start at
 * {@link dev.cuvee.format.merge.MergeSpec}. What a table's metrics mean is in {@link
 * dev.cuvee.format.merge.Metrics}, and what one segment holds of them in {@link
 * dev.cuvee.format.merge.SegmentMetrics}. {@link dev.cuvee.format.merge.KeptColumns} lists what a
 * rollup keeps so that queries give the loaded rows' answers.
 */
package dev.cuvee.format.merge;
