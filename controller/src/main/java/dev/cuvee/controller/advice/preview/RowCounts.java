package dev.cuvee.controller.advice.preview;

import dev.cuvee.controller.advice.preview.Census.Count;
import dev.cuvee.controller.advice.preview.Merge.Kind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;

/** Decides which merges are read, within a budget, and lets those stand for the others. */
final class RowCounts {
  /** What became of the ingested rows that were read for one kind of merge. */
  private static final class Yield {
    double arriving;
    double filtered;
    double written;

    void add(Census census) {
      arriving += census.sum(count -> count.arriving);
      filtered += census.sum(count -> count.filtered);
      written += census.sum(count -> count.written);
    }
  }

  private final SegmentFiles files;
  private final Map<Kind, Yield> yields = new HashMap<>();
  private long valuesLeft;
  private int read;
  private int unread;

  RowCounts(SegmentFiles files, long maxValues) {
    this.files = files;
    this.valuesLeft = maxValues;
  }

  /** Takes one plan's merges. It may spend half of what is left, as further plans may follow. */
  Map<Merge, Census> count(List<Merge> merges) throws IOException {
    Map<Merge, Census> counted = new HashMap<>();
    Map<Kind, List<Merge>> toRead = new LinkedHashMap<>();
    for (Merge merge : merges) {
      if (merge.keepsEveryRow() && Spread.isExact(merge)) {
        counted.put(merge, Spread.of(merge, 0, 1));
      } else {
        toRead.computeIfAbsent(merge.kind(), unused -> new ArrayList<>()).add(merge);
      }
    }
    long allowance = Math.max(0, valuesLeft) / 2 / Math.max(1, toRead.size());
    for (List<Merge> alike : toRead.values()) {
      sample(alike, allowance, counted);
    }
    for (Merge merge : merges) {
      counted.computeIfAbsent(merge, this::extrapolate);
    }
    return counted;
  }

  private void sample(List<Merge> alike, long allowance, Map<Merge, Census> counted)
      throws IOException {
    // A fixed seed, so that the same table gets the same answer.
    Collections.shuffle(alike, new Random(0));
    Yield seen = yields.computeIfAbsent(alike.get(0).kind(), unused -> new Yield());
    long left = allowance;
    for (Merge merge : alike) {
      if (left < 0 || files.isLate()) {
        break;
      }
      Scan scan = Scan.of(merge, files, left);
      left -= scan.cost();
      valuesLeft -= scan.cost();
      // A part of a bucket has fewer equal keys than the whole, so it is only the last resort.
      if (scan.isComplete() || seen.arriving == 0) {
        seen.add(scan.census());
      }
      if (scan.isComplete()) {
        read++;
        counted.put(merge, withOwnShare(merge, scan.census()));
      }
    }
  }

  /** A scan reads whole cells, of which the merge may get only some pieces. */
  private static Census withOwnShare(Merge merge, Census census) {
    double share = merge.origin().rows() / census.sum(count -> count.arriving);
    if (!merge.takesWholeCells()) {
      census.exact = false;
      for (Count count : census.cells.values()) {
        count.written *= Math.min(1, share);
      }
    } else if (!merge.isKeyed() && share != 1) {
      census.exact = false;
    }
    return census;
  }

  private Census extrapolate(Merge merge) {
    unread++;
    Yield seen = yields.getOrDefault(merge.kind(), new Yield());
    double originPerRow = merge.origin().rows() / Math.max(1.0, (double) merge.input().rows());
    Census census =
        seen.arriving == 0
            ? Spread.of(merge, 0, 1)
            : Spread.of(
                merge,
                seen.filtered / seen.arriving,
                Math.min(1, seen.written / seen.arriving * originPerRow));
    census.exact = false;
    return census;
  }

  Optional<String> samplingNote() {
    return unread == 0
        ? Optional.empty()
        : Optional.of(
            ("%d of the %d merges that need reading were read whole. The others are taken to"
                    + " shrink as the rows that were read do.")
                .formatted(read, read + unread));
  }
}
