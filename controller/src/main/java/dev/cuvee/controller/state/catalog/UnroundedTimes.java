package dev.cuvee.controller.state.catalog;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.cuvee.proto.LoadedFileRecord;
import dev.cuvee.proto.SegmentRecord;
import java.util.Collection;

/** The times that some segments' rows had before any rounding. */
public final class UnroundedTimes {
  private final RangeSet<Long> times = TreeRangeSet.create();

  UnroundedTimes(Collection<SegmentRecord> segments) {
    for (SegmentRecord segment : segments) {
      times.add(segment.hasStartMs() ? TimeSpans.range(TimeSpans.of(segment)) : Range.all());
    }
  }

  /** Of the live segments that may hold rows of files other than their own. */
  public static UnroundedTimes ofMerged(TableSnapshot table) {
    return new UnroundedTimes(
        table.liveSegments().stream().filter(UnroundedTimes::isMerged).toList());
  }

  static boolean isMerged(SegmentRecord segment) {
    return segment.getLoadedFileId().isEmpty() || segment.getMadeFromOthers();
  }

  boolean overlaps(LoadedFileRecord file) {
    return times.intersects(timesOf(file));
  }

  static Range<Long> timesOf(LoadedFileRecord file) {
    return file.hasStartMs() ? Range.closed(file.getStartMs(), file.getEndMs()) : Range.all();
  }

  /** Whether the file's first or last row lies outside. */
  public boolean missesAnEndOf(LoadedFileRecord file) {
    return file.hasStartMs()
        && !(times.contains(file.getStartMs()) && times.contains(file.getEndMs()));
  }
}
