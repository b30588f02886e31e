/**
 * MergeRollupTask. Start at {@link dev.cuvee.controller.work.levels.MergePlanner}, which has a
 * {@code LevelWalk} go over each level's buckets, and a {@code BucketPlanner} find their merges.
 *
 * <p>Rows climb through a table's levels. A level cuts time into <i>buckets</i>, and a bucket is
 * <i>due</i> once it ended at least the level's buffer ago. A merged segment carries a mark: its
 * level, the <i>recipe</i> that shaped its rows, and the <i>run</i> (the subtask) that wrote it.
 * All decisions follow from those marks and the segments' time ranges, so late data reopens its
 * bucket by itself, and the watermarks only report.
 *
 * <p>For example, {@code daily} concatenates each day after a buffer of 1h, and {@code monthly}
 * rolls up each month after a buffer of 30d. All the segments here hold rows of 5 March.
 *
 * <pre>
 * 5 Mar         a and b are loaded.
 * 6 Mar 00:30   Nothing is planned: the day ended less than an hour ago.
 * 6 Mar 01:00   daily merges a + b into D1. Its watermark moves to 6 March.
 * 8 Mar         A late row is loaded as c, and that watermark falls back to 5 March.
 *               daily merges D1 + c into D2, since that saves a file.
 * 30 Apr        Nothing is planned: March ended less than 30 days ago.
 * 1 May         monthly rolls D2 up into M1.
 * 3 May         Another late row is loaded as d. daily does not see M1, which is past it, and d
 *               alone needs no concat. So monthly rolls M1 + d up into M2.
 * </pre>
 */
package dev.cuvee.controller.work.levels;
