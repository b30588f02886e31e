/**
 * What {@link dev.cuvee.engine.MergeEngine#count} finds out about a merge without running it: how
 * many rows go in and come out, for each bucket and partition.
 */
package dev.cuvee.engine.count;
