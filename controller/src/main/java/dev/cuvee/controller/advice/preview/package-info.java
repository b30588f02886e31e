/**
 * Tells what a task would do, and changes nothing. Start at {@link
 * dev.cuvee.controller.advice.preview.Rehearsal}.
 *
 * <p>The task's own generator plans. Each merge that it asks for is <i>predicted</i>: its rows are
 * counted by <i>cell</i>, which is a bucket and partition, and become <i>pieces</i>, the records of
 * segments that have no file. The generator marks those and plans again, until it is content. A
 * merge of pieces is counted from the real files behind them, through the merges in between.
 */
package dev.cuvee.controller.advice.preview;
