/**
 * Druid's {@code compact} task. Start at {@link dev.cuvee.controller.work.compaction.Compactions}.
 *
 * <p>A {@link dev.cuvee.controller.work.compaction.CompactionSpec} says what shape rows should
 * have, and a task applies it to an interval. The interval's segments fall into <i>chunks</i>, and
 * each chunk is one merge, with the same engine and commit as MergeRollupTask's.
 */
package dev.cuvee.controller.work.compaction;
