package dev.cuvee.controller.advice.preview;

import static java.util.stream.Collectors.joining;

import dev.cuvee.controller.advice.preview.PlannedMerge.Kind;
import dev.cuvee.controller.advice.preview.Preview.Loss;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.time.TimeGrain;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Adds up what each level destroys, and puts it in words. */
public final class Losses {
  private record LevelAndKind(String level, Kind kind) {}

  private static final class Totals {
    final MergeSpec spec;
    long inputRows;
    long joinedRows;
    long filteredRows;
    boolean exact = true;
    boolean isCounted = true;

    Totals(MergeSpec spec) {
      this.spec = spec;
    }
  }

  private final Map<LevelAndKind, Totals> totalsByLevel = new LinkedHashMap<>();

  /** A level has several if some of its inputs have lost answers already. */
  private final Set<MergeSpec> specs = new LinkedHashSet<>();

  void add(MergeResult result) {
    PlannedMerge merge = result.merge();
    specs.add(merge.spec());
    Totals totals =
        totalsByLevel.computeIfAbsent(
            new LevelAndKind(merge.level(), merge.kind()), unused -> new Totals(merge.spec()));
    totals.inputRows += merge.input().rows();
    totals.joinedRows += result.joinedRows();
    totals.filteredRows += result.filteredRows();
    totals.exact &= result.exact();
  }

  /** In the order in which rows meet the levels. One that loses nothing is left out. */
  List<Loss> list() {
    return totalsByLevel.entrySet().stream()
        .map(entry -> describe(entry.getKey().level(), entry.getValue()))
        .filter(loss -> !loss.description().isEmpty())
        .toList();
  }

  /** For a level whose rows were not tried out. */
  public static Loss ofUncounted(String level, MergeSpec spec, long inputRows) {
    Totals totals = new Totals(spec);
    totals.inputRows = inputRows;
    totals.isCounted = false;
    return describe(level, totals);
  }

  Questions questions() {
    return Questions.after(List.copyOf(specs));
  }

  private static Loss describe(String level, Totals totals) {
    MergeSpec spec = totals.spec;
    TimeGrain rounding = spec.changes().rounding();
    Map<String, String> aggregations = aggregations(spec);
    List<String> sentences = new ArrayList<>();
    if (spec.changes().filter() != null) {
      sentences.add("The filter deletes " + share(totals.filteredRows, totals) + ".");
    }
    if (rounding != null) {
      sentences.add("'%s' is rounded down to %s.".formatted(spec.timeColumn(), rounding));
    }
    if (!spec.changes().erased().isEmpty()) {
      sentences.add(
          spec.changes().erased().stream()
              .collect(joining("', '", "Every value of '", "' is erased.")));
    }
    if (spec.type() == MergeType.DEDUP) {
      sentences.add(
          "The dedup drops " + share(totals.joinedRows, totals) + " as copies of others.");
    } else if (spec.type() == MergeType.ROLLUP) {
      sentences.add("The rollup folds " + share(totals.joinedRows, totals) + " into others.");
    }
    if (!aggregations.isEmpty() && spec.metrics().answers() == null) {
      sentences.add(
          aggregations.entrySet().stream()
              .map(metric -> "%s(%s)".formatted(metric.getValue(), metric.getKey()))
              .collect(joining(", ", "Of rows that are folded, only these remain: ", ".")));
    }
    return new Loss(
        level,
        spec.type(),
        rounding == null ? null : rounding.toString(),
        spec.changes().erased(),
        aggregations,
        spec.changes().filter(),
        new Preview.LostRows(
            totals.inputRows,
            spec.type() == MergeType.ROLLUP ? totals.joinedRows : 0,
            spec.type() == MergeType.DEDUP ? totals.joinedRows : 0,
            totals.filteredRows),
        sentences);
  }

  private static Map<String, String> aggregations(MergeSpec spec) {
    Map<String, String> byMetric = new LinkedHashMap<>();
    for (String metric : spec.storedSchema().metrics()) {
      if (spec.type() == MergeType.ROLLUP && !spec.erases(metric)) {
        byMetric.put(metric, spec.metrics().get(metric).aggregation().pinotName());
      }
    }
    return byMetric;
  }

  private static String share(long rows, Totals totals) {
    if (!totals.isCounted) {
      return String.format(Locale.ROOT, "some of %,d rows", totals.inputRows);
    }
    return String.format(
        Locale.ROOT, "%s%,d of %,d rows", totals.exact ? "" : "about ", rows, totals.inputRows);
  }
}
