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

  /** The times of those segments that were made from others, rather than loaded from one file. */
  public static UnroundedTimes ofMerged(Collection<SegmentRecord> segments) {
    return new UnroundedTimes(
        segments.stream()
            .filter(each -> each.getLoadedFileId().isEmpty() || each.getMadeFromOthers())
            .toList());
  }

  boolean overlaps(LoadedFileRecord file) {
    return times.intersects(timesOf(file));
  }

  static Range<Long> timesOf(LoadedFileRecord file) {
    return file.hasStartMs() ? Range.closed(file.getStartMs(), file.getEndMs()) : Range.all();
  }

  /** Whether the file's first or last row lies outside these times. */
  public boolean missesAnEndOf(LoadedFileRecord file) {
    return file.hasStartMs()
        && !(times.contains(file.getStartMs()) && times.contains(file.getEndMs()));
  }
}
