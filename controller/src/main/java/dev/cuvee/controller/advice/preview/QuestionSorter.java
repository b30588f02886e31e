package dev.cuvee.controller.advice.preview;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.merge.Aggregation;
import dev.cuvee.format.merge.Answers;
import dev.cuvee.format.merge.KeptColumns;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.segment.HelperColumn;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Sorts the usual kinds of query into {@link Questions}, by what some merges keep. */
final class QuestionSorter {
  private final List<MergeSpec> specs;
  private final MergeSpec last;
  private final @Nullable Answers answers;
  private final Set<String> erased = new TreeSet<>();
  private final Set<String> steps = new LinkedHashSet<>();

  /** The helper columns that some inputs were rolled up without. */
  private final Set<String> lost = new TreeSet<>();

  private final List<String> answered = new ArrayList<>();
  private final List<String> unanswered = new ArrayList<>();

  QuestionSorter(List<MergeSpec> specs) {
    this.specs = specs;
    last = specs.get(specs.size() - 1);
    answers = last.metrics().answers();
    for (MergeSpec spec : specs) {
      erased.addAll(spec.changes().erased());
      if (spec.changes().rounding() != null) {
        steps.add(spec.changes().rounding().toString());
      }
      Answers kept = spec.metrics().answers();
      lost.addAll(kept == null ? List.of() : kept.lost());
    }
  }

  Questions sort() {
    boolean folds = any(spec -> spec.type() == MergeType.ROLLUP);
    if (folds) {
      sortAggregates();
    }
    if (folds || !steps.isEmpty() || !erased.isEmpty()) {
      sortKeys(folds);
    }
    List<String> changed = new ArrayList<>(answers == null ? unanswered : List.of());
    if (any(spec -> spec.type() == MergeType.DEDUP || spec.changes().filter() != null)) {
      changed.add("whatever counted the rows that are dropped");
    }
    return new Questions(answered, answers == null ? List.of() : unanswered, changed);
  }

  private void sortAggregates() {
    List<String> metrics =
        last.storedSchema().metrics().stream().filter(name -> !erased.contains(name)).toList();
    if (answers == null) {
      sortStoredAggregates(metrics);
    } else {
      sortKeptAggregates(metrics, answers);
    }
    add(answered, "%s", metrics.stream().filter(this::isSketch).map(this::ownCall).toList());
    add(unanswered, "filters and groups on a metric: %s", metrics);
  }

  /** SQL sees the stored rows, so only the aggregate that folded a metric is still right. */
  private void sortStoredAggregates(List<String> metrics) {
    List<String> held =
        metrics.stream().filter(name -> aggregation(name).heldInColumn().isPresent()).toList();
    add(answered, "%s", held.stream().map(this::ownCall).toList());
    unanswered.add("count(*), which will count the stored rows; keepAnswers=true would keep it");
    add(unanswered, "any other aggregate of %s, such as an average or a percentile", metrics);
  }

  private void sortKeptAggregates(List<String> metrics, Answers kept) {
    Set<String> offered = new TreeSet<>();
    new KeptColumns(
            last.schema(),
            last.metrics().withAnswers(new Answers(kept.percentiles(), kept.distinct())))
        .offered()
        .forEach(helper -> offered.add(helper.name()));
    List<String> numbers =
        metrics.stream()
            .filter(name -> offered.contains(HelperColumn.MIN.nameBeside(name)))
            .toList();
    answered.add("count(*)");
    add(answered, "count, sum, avg, min and max of %s", numbers);
    add(answered, "approx_quantile of %s, within 1%%", kept.percentiles());
    add(answered, "approx_count_distinct of %s, within 2%%", kept.distinct());
    String time = last.timeColumn();
    for (String name : metrics) {
      switch (aggregation(name)) {
        case FIRST_WITH_TIME ->
            answered.add("the first %1$s, as arg_min(%1$s, %2$s)".formatted(name, time));
        case LAST_WITH_TIME ->
            answered.add("the last %1$s, as arg_max(%1$s, %2$s)".formatted(name, time));
        default -> {}
      }
    }
    add(unanswered, "an exact median or percentile of %s", kept.percentiles());
    add(
        unanswered,
        "any median or percentile of %s",
        numbers.stream().filter(name -> !kept.percentiles().contains(name)).toList());
    add(unanswered, "other aggregates of %s, such as stddev", numbers);
    add(
        unanswered,
        "where rows were rolled up before these were kept: %s",
        lost.stream().map(QuestionSorter::callOf).toList());
  }

  private void sortKeys(boolean folds) {
    String time = last.timeColumn();
    add(
        answered,
        "filters and groups on %s",
        last.storedSchema().columns().stream()
            .map(Column::name)
            .filter(name -> !erased.contains(name) && (steps.isEmpty() || !name.equals(time)))
            .filter(name -> !folds || !last.storedSchema().metrics().contains(name))
            .toList());
    if (!steps.isEmpty()) {
      String step = String.join(" or ", steps);
      answered.add("filters and groups on %s, in whole steps of %s".formatted(time, step));
      unanswered.add("a bound or group of %s that is finer than its rows' step".formatted(time));
    }
    add(unanswered, "whatever needs the values of %s", erased);
  }

  private Aggregation aggregation(String metric) {
    return last.metrics().get(metric).aggregation();
  }

  private boolean isSketch(String metric) {
    return Set.of(Aggregation.THETA_SKETCH, Aggregation.HLL, Aggregation.KLL)
        .contains(aggregation(metric));
  }

  /** The call that goes on folding a metric as the rollup did. Counts are summed. */
  private String ownCall(String metric) {
    Aggregation how = aggregation(metric);
    return "%s(%s)".formatted(how == Aggregation.COUNT ? "sum" : how.pinotName(), metric);
  }

  private static String callOf(String helper) {
    String call =
        switch (HelperColumn.of(helper).orElseThrow()) {
          case ROWS -> "count(*)";
          case COUNT -> "count(%1$s), avg(%1$s)";
          case SUM -> "sum(%s)";
          case MIN -> "min(%s)";
          case MAX -> "max(%s)";
          case TIME -> "the first or last %s";
          case PERCENTILES -> "approx_quantile(%s)";
          case DISTINCT -> "approx_count_distinct(%s)";
        };
    return call.formatted(HelperColumn.ownerOf(helper));
  }

  private boolean any(Predicate<MergeSpec> test) {
    return specs.stream().anyMatch(test);
  }

  private static void add(List<String> phrases, String phrase, Collection<String> columns) {
    if (!columns.isEmpty()) {
      phrases.add(phrase.formatted(String.join(", ", columns)));
    }
  }
}
