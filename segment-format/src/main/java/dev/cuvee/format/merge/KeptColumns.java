package dev.cuvee.format.merge;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.segment.Folding;
import dev.cuvee.format.segment.HelperColumn;
import dev.cuvee.format.segment.SegmentSchema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The helper columns of a table that keeps answers. Merges write them, the proof checks them, and
 * queries read them. Any other table has none.
 */
public final class KeptColumns {
  private static final List<HelperColumn> OF_EVERY_NUMBER =
      List.of(HelperColumn.COUNT, HelperColumn.SUM, HelperColumn.MIN, HelperColumn.MAX);

  private final Schema schema;
  private final Metrics metrics;

  /** Those that a rollup writes for the answers' sake alone. */
  private final List<Column> added = new ArrayList<>();

  /** Those that a metric's aggregation gives in any table: its own column, or helpers. */
  private final List<Column> ofAggregations = new ArrayList<>();

  public KeptColumns(Schema schema, Metrics metrics) {
    this.schema = schema;
    this.metrics = metrics;
    Answers answers = metrics.answers();
    if (answers != null) {
      SegmentSchema stored = MergeSpec.storedSchema(schema, null, metrics, List.of());
      added.add(HelperColumn.TABLE_ROWS);
      stored.metrics().forEach(name -> addMetric(stored.column(name), answers));
      answers
          .distinct()
          .forEach(name -> added.add(HelperColumn.DISTINCT.beside(stored.column(name))));
      added.removeIf(helper -> answers.lost().contains(helper.name()));
    }
  }

  /** A count and a derived metric have no loaded values of their own to tell of. */
  private void addMetric(Column column, Answers answers) {
    Metric metric = metrics.get(column.name());
    List<HelperColumn> given = new ArrayList<>(metric.aggregation().helpers(column));
    given.remove(HelperColumn.ROWS);
    metric.aggregation().heldInColumn().ifPresent(given::add);
    given.forEach(kind -> ofAggregations.add(kind.beside(column)));
    if (column.type().isNumeric() && metric.source() == null && !metric.countsRows()) {
      OF_EVERY_NUMBER.stream()
          .filter(kind -> !given.contains(kind))
          .forEach(kind -> added.add(kind.beside(column)));
      if (answers.percentiles().contains(column.name())) {
        added.add(HelperColumn.PERCENTILES.beside(column));
      }
    }
  }

  /** All that queries can ask for, whether a file stores it or the metric's own column is it. */
  public List<Column> offered() {
    List<Column> all = new ArrayList<>(added);
    all.addAll(ofAggregations);
    return all;
  }

  /**
   * Those that the spec's outputs have, with {@link HelperColumn#TABLE_ROWS} first. Only a rollup
   * makes them; any other merge copies those that an input has.
   */
  public static List<Column> writtenBy(MergeSpec spec, Set<String> inInputs) {
    boolean rollup = spec.type() == MergeType.ROLLUP;
    return new KeptColumns(spec.schema(), spec.metrics())
        .added.stream()
            .filter(helper -> rollup || inInputs.contains(helper.name()))
            .filter(
                helper ->
                    !spec.erases(HelperColumn.ownerOf(helper.name()))
                        || (rollup && isDistinct(helper)))
            .toList();
  }

  /** The metrics for a merge of these inputs, which writes no helper that one of them has lost. */
  Metrics keptBy(List<SegmentMetrics> inputs) {
    Answers answers = metrics.answers();
    if (answers == null) {
      return metrics;
    }
    Set<String> lost = new HashSet<>(answers.lost());
    inputs.forEach(input -> lost.addAll(lostHelpers(input)));
    return metrics.withAnswers(answers.losing(lost));
  }

  public Loss lossOf(SegmentMetrics segment) {
    Set<String> erased = segment.erased(schema);
    Set<String> lost = new HashSet<>(erased);
    lost.addAll(lostHelpers(segment));
    ofAggregations.stream()
        .map(Column::name)
        .filter(helper -> erased.contains(HelperColumn.ownerOf(helper)))
        .forEach(lost::add);
    return new Loss(segment.folding().rolledUp(), segment.folding().rounding(), lost);
  }

  private List<String> lostHelpers(SegmentMetrics segment) {
    Folding folding = segment.folding();
    if (folding.equals(Folding.NONE)) {
      return List.of();
    }
    Set<String> erased = segment.erased(schema);
    boolean hasRowCount = folding.helpers().contains(HelperColumn.TABLE_ROWS.name());
    List<String> lost = new ArrayList<>();
    for (Column helper : added) {
      String owner = HelperColumn.ownerOf(helper.name());
      // A metric that was added later was null in all the loaded rows.
      boolean isImplied =
          !folding.rolledUp() || isDistinct(helper) || (hasRowCount && !segment.hasValues(owner));
      if (!folding.helpers().contains(helper.name()) && (erased.contains(owner) || !isImplied)) {
        lost.add(helper.name());
      }
    }
    return lost;
  }

  private static boolean isDistinct(Column helper) {
    return HelperColumn.of(helper.name()).orElseThrow() == HelperColumn.DISTINCT;
  }
}
