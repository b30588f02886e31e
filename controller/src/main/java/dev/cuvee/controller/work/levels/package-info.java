/**
 * Decides what MergeRollupTask merges next. Start at {@link
 * dev.cuvee.controller.work.levels.MergePlanner}.
 *
 * <p>Rows climb through a table's levels. A level cuts time into <i>buckets</i>, and a bucket is
 * <i>due</i> once it ended at least the level's buffer ago. A merged segment carries a mark: its
 * level, the <i>recipe</i> that shaped its rows, and the <i>run</i> (the subtask) that wrote it.
 * All decisions follow from those marks and the segments' time ranges, so late data reopens its
 * bucket by itself, and the watermarks only report.
 */
package dev.cuvee.controller.work.levels;
