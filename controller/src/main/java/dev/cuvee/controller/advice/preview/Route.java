package dev.cuvee.controller.advice.preview;

import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.proto.SegmentRecord;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Real files, and the merges that their rows pass on the way to a last one. */
record Route(List<SegmentRecord> files, List<Hop> hops, Merge last) {
  /** A merge on the way, and those of its cells whose rows go on. */
  record Hop(Merge merge, Set<Cell> cells) {}

  /** This route, continued from some of its last merge's cells. */
  Route on(Set<Cell> cells, Merge next) {
    return new Route(
        files, Stream.concat(hops.stream(), Stream.of(new Hop(last, cells))).toList(), next);
  }

  List<Merge> merges() {
    return Stream.concat(hops.stream().map(Hop::merge), Stream.of(last)).toList();
  }

  /** The last merge that makes equal rows one or, if none does, the last of all. */
  Merge deciding() {
    return merges().stream().filter(Merge::isKeyed).reduce((first, later) -> later).orElse(last);
  }

  /** Shows the files' columns as one of the merges leaves them, but for the time's rounding. */
  MergeSpec viewAfter(Merge merge) {
    List<Merge> passed = merges().subList(0, merges().indexOf(merge) + 1);
    MergeSpec spec = merge.spec();
    List<String> erased =
        passed.stream().flatMap(each -> each.spec().changes().erased().stream()).toList();
    return spec.with(spec.changes().withRounding(null).withErased(erased));
  }
}
