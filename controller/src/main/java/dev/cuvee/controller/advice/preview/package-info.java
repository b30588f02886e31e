/**
 * Tells what a task would do, and changes nothing. Start at {@link
 * dev.cuvee.controller.advice.preview.DryRun}.
 *
 * <p>The task's own generator plans on a snapshot of the table. For each merge that it asks for,
 * {@code RowEstimator} finds the rows of each <i>cell</i>, which is a bucket and partition. They
 * become <i>predicted segments</i>, which have a record but no file. These take the place of the
 * merge's inputs in the snapshot, and the generator plans again until it asks for nothing. At the
 * end, {@code ByteEstimator} sizes the predicted segments that are left.
 *
 * <p>Only {@code EngineRunner} reads files, and all it does with their rows is done by the engine.
 * A merge of predicted segments is worked out from the real files that their rows came from.
 */
package dev.cuvee.controller.advice.preview;
