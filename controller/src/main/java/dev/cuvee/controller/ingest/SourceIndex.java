package dev.cuvee.controller.ingest;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.cuvee.controller.catalog.TableSnapshot;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SourceRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The loaded files whose rows a table still holds, in their own segments or in merged ones. */
final class SourceIndex {
  private final ListMultimap<String, SourceRecord> byUri = ArrayListMultimap.create();
  private final ListMultimap<String, SourceRecord> byContent = ArrayListMultimap.create();
  private final Map<String, SourceRecord> bySegmentName = new HashMap<>();
  private final RangeSet<Long> mergedTimes = TreeRangeSet.create();
  private final List<SourceRecord> gone = new ArrayList<>();

  SourceIndex(TableSnapshot table) {

    for (SegmentRecord segment : table.liveSegments()) {
      if (segment.getSourceId().isEmpty()) {
        mergedTimes.add(timesBeforeRounding(segment));
      }
    }
    for (SourceRecord source : table.sources()) {
      if (table.isLive(source.getSegmentFile()) || mergedTimes.intersects(times(source))) {
        byUri.put(source.getUri(), source);
        byContent.put(source.getSha256(), source);
        bySegmentName.put(source.getSegmentName(), source);
      } else {
        gone.add(source);
      }
    }
  }

  private static Range<Long> timesBeforeRounding(SegmentRecord segment) {
    if (!segment.hasStartMs()) {
      return Range.all();
    }
    long last = segment.hasExpiryBasisMs() ? segment.getExpiryBasisMs() : segment.getEndMs();
    return Range.closed(segment.getStartMs(), Math.max(last, segment.getEndMs()));
  }

  private static Range<Long> times(SourceRecord source) {
    return source.hasStartMs() ? Range.closed(source.getStartMs(), source.getEndMs()) : Range.all();
  }

  List<SourceRecord> at(String uri) {
    return byUri.get(uri);
  }

  List<SourceRecord> withContent(String sha256) {
    return byContent.get(sha256);
  }

  Optional<SourceRecord> ofSegmentNamed(String name) {
    return Optional.ofNullable(bySegmentName.get(name));
  }

  /** Whether a merged file's first or last row lay in a segment since deleted or expired. */
  boolean isPartlyGone(SourceRecord merged) {
    return merged.hasStartMs()
        && !(mergedTimes.contains(merged.getStartMs()) && mergedTimes.contains(merged.getEndMs()));
  }

  /** Files that were merged into segments since deleted or expired. They may be loaded again. */
  List<SourceRecord> gone() {
    return gone;
  }
}
