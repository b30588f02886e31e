package dev.cuvee.controller.advice.preview;

import com.google.common.collect.Maps;
import dev.cuvee.controller.advice.preview.PlannedMerge.Kind;
import dev.cuvee.controller.advice.preview.PlannedMerge.RealInput;
import dev.cuvee.engine.MergeEngine;
import dev.cuvee.engine.count.Cell;
import dev.cuvee.engine.count.CellRows;
import dev.cuvee.engine.count.RowCounts;
import dev.cuvee.format.merge.MergeSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Finds how many rows each merge writes. The engine counts as many merges as the budget allows, and
 * the others are taken to shrink as those of their kind did.
 */
final class RowEstimator {
  /** Opening a file takes about as long as reading this many values. */
  private static final long VALUES_PER_FILE = 20_000;

  /** About a second's reading. */
  private static final long FEW_VALUES = 50_000_000;

  private final EngineRunner engine;
  private final Deadline deadline;

  /** For each kind, the sum of the merges that were counted whole. */
  private final Map<Kind, CellRows> wholeCounts = new HashMap<>();

  /** A part of a bucket has fewer equal keys than the whole, so these are only the last resort. */
  private final Map<Kind, CellRows> partialCounts = new HashMap<>();

  private long valuesLeft;
  private int counted;
  private int uncounted;

  RowEstimator(EngineRunner engine, long maxValues, Deadline deadline) {
    this.engine = engine;
    this.valuesLeft = maxValues;
    this.deadline = deadline;
  }

  /** Takes one plan's merges. It may spend half of what is left, as further plans may follow. */
  Map<PlannedMerge, RowCounts> estimate(List<PlannedMerge> merges) {
    Map<PlannedMerge, RowCounts> results = new HashMap<>();
    Map<Kind, List<PlannedMerge>> toRead = new LinkedHashMap<>();
    for (PlannedMerge merge : merges) {
      CatalogEstimate catalog = new CatalogEstimate(merge);
      if (catalog.isExact()) {
        results.put(merge, catalog.counts(0, 1));
      } else {
        toRead.computeIfAbsent(merge.kind(), unused -> new ArrayList<>()).add(merge);
      }
    }
    long allowance = Math.max(0, valuesLeft) / 2 / Math.max(1, toRead.size());
    for (List<PlannedMerge> alike : toRead.values()) {
      // A fixed seed, so that the same table gets the same answer.
      Collections.shuffle(alike, new Random(0));
      long keptForLater = valuesLeft - allowance;
      for (PlannedMerge merge : alike) {
        if (valuesLeft >= keptForLater && !deadline.hasPassed()) {
          count(merge, valuesLeft - keptForLater).ifPresent(counts -> results.put(merge, counts));
        }
      }
    }
    merges.forEach(merge -> results.computeIfAbsent(merge, this::extrapolate));
    return results;
  }

  /** Empty unless the merge could be read whole. */
  private Optional<RowCounts> count(PlannedMerge merge, long allowance) {
    MergeSpec spec = merge.chain().asOneMerge();
    int columns = spec.schema().fields().size() - MergeEngine.unreadByCount(spec).size();
    List<RealInput> inputs = merge.realInputs();
    List<RealInput> affordable = firstWithin(allowance, inputs, columns);
    boolean whole = affordable.size() == inputs.size();
    if (!wholeCounts.containsKey(merge.kind())) {
      // If the time runs out during a long count, a short one has at least given an idea.
      if (cost(affordable, columns) > 4 * FEW_VALUES && affordable.size() > 1) {
        countPart(merge.kind(), spec, firstWithin(FEW_VALUES, inputs, columns));
      }
      if (!whole) {
        countPart(merge.kind(), spec, affordable);
      }
    }
    valuesLeft -= cost(affordable, columns);
    if (!whole) {
      return Optional.empty();
    }
    Optional<RowCounts> counts = engine.count(spec, inputs, merge::suitsChain, deadline);
    counts
        .flatMap(RowEstimator::total)
        .ifPresent(total -> wholeCounts.merge(merge.kind(), total, CellRows::plus));
    return counts.flatMap(all -> ownRows(merge, all));
  }

  private void countPart(Kind kind, MergeSpec spec, List<RealInput> inputs) {
    engine
        .count(spec, inputs, segment -> true, deadline)
        .flatMap(RowEstimator::total)
        .ifPresent(total -> partialCounts.put(kind, total));
  }

  /** The inputs up to and including the one that uses up the allowance. */
  private static List<RealInput> firstWithin(long allowance, List<RealInput> inputs, int columns) {
    int taken = 0;
    for (long spent = 0; taken < inputs.size() && spent <= allowance; taken++) {
      spent += cost(inputs.subList(taken, taken + 1), columns);
    }
    return inputs.subList(0, taken);
  }

  private static long cost(List<RealInput> inputs, int columns) {
    return inputs.stream()
        .mapToLong(input -> VALUES_PER_FILE + input.segment().getRows() * columns)
        .sum();
  }

  private static Optional<CellRows> total(RowCounts counts) {
    return counts.cells().values().stream().reduce(CellRows::plus);
  }

  /**
   * The real files may hold more rows than reach this merge: those of other partitions, and those
   * in predicted segments of the same cell that go to another merge. Only the first can be told
   * apart.
   */
  private Optional<RowCounts> ownRows(PlannedMerge merge, RowCounts all) {
    SortedMap<Cell, CellRows> cells =
        new TreeMap<>(Maps.filterKeys(all.cells(), new CatalogEstimate(merge)::mayReach));
    return total(new RowCounts(cells, all.exact()))
        .map(
            total -> {
              counted++;
              double share = merge.origin().rows() / total.input();
              cells.replaceAll((cell, rows) -> rows.times(Math.min(1, share)));
              // A concat keeps the equal rows of different earlier merges apart, and the count does
              // not.
              boolean keepsItsRows =
                  merge.joinsRows()
                      || Math.round(total.output() + total.filtered()) == merge.input().rows();
              return new RowCounts(
                  cells,
                  all.exact()
                      && share == 1
                      && keepsItsRows
                      && merge.chain().isExactlyOneMerge(total.time()));
            });
  }

  private RowCounts extrapolate(PlannedMerge merge) {
    uncounted++;
    CatalogEstimate catalog = new CatalogEstimate(merge);
    CellRows seen = wholeCounts.getOrDefault(merge.kind(), partialCounts.get(merge.kind()));
    if (seen == null) {
      return catalog.counts(0, 1);
    }
    // Counts relate to the rows of the real files, which earlier merges may have made fewer.
    double realRowsPerRow = merge.origin().rows() / Math.max(1.0, (double) merge.input().rows());
    return catalog.counts(
        seen.filtered() / seen.input(), Math.min(1, seen.output() / seen.input() * realRowsPerRow));
  }

  Optional<String> note() {
    return uncounted == 0
        ? Optional.empty()
        : Optional.of(
            ("%d of the %d merges that need reading were read whole. The others are taken to"
                    + " shrink as the rows that were read do.")
                .formatted(counted, counted + uncounted));
  }
}
