package dev.cuvee.engine.sort;

import dev.cuvee.engine.fold.Fold;
import dev.cuvee.engine.fold.StringFold;
import dev.cuvee.engine.fold.WordFolds;
import dev.cuvee.engine.input.Extent;
import dev.cuvee.engine.input.MergeInput;
import dev.cuvee.engine.rows.Bits;
import dev.cuvee.engine.rows.ShapeBuilder;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.merge.Aggregation;
import dev.cuvee.format.merge.HelperColumn;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MetricRule;
import dev.cuvee.format.segment.SegmentSchema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Gives each metric of a rollup a whole word or string after the key, and a fold. */
final class MetricLayout {
  private final MergeInput input;
  private final ShapeBuilder builder;
  private final Map<Column, Slot> slots = new LinkedHashMap<>();
  private final List<Fold> folds = new ArrayList<>();
  private final Set<Integer> presenceWords = new HashSet<>();

  MetricLayout(MergeSpec spec, MergeInput input, ShapeBuilder builder) {
    this.input = input;
    this.builder = builder;
    SegmentSchema table = spec.storedSchema();
    for (String name : table.metrics()) {
      if (spec.erases(name)) {
        slots.put(table.column(name), new NullSlot());
      } else {
        add(table.column(name), spec.metrics().get(name).rule());
      }
    }
    presenceWords.forEach(word -> folds.add(WordFolds.anyBit(word)));
  }

  Map<Column, Slot> slots() {
    return slots;
  }

  List<Fold> folds() {
    return folds;
  }

  private void add(Column metric, MetricRule rule) {
    Aggregation aggregation = rule.aggregation();
    List<HelperColumn> helpers = HelperColumn.neededBy(aggregation, metric);
    String name = metric.name();
    if (helpers.contains(HelperColumn.ROWS)) {
      slots.put(metric, new DerivedSlot(sum(HelperColumn.ROWS.beside(name)), null));
    } else if (helpers.contains(HelperColumn.SUM)) {
      Bits sum = sum(HelperColumn.SUM.beside(name));
      slots.put(metric, new DerivedSlot(sum(HelperColumn.COUNT.beside(name)), sum));
    } else if (helpers.contains(HelperColumn.TIME)) {
      boolean latest = aggregation == Aggregation.LAST_WITH_TIME;
      Bits time = word(HelperColumn.TIME.beside(name), false, WordFolds.neutral(latest));
      int part = metric.type().isByteString() ? ~string(metric) : word(metric, false, 0).word();
      folds.add(WordFolds.byTime(part, time.word(), latest));
    } else if (metric.type().isByteString()) {
      folds.add(new StringFold(string(metric), metric, rule));
    } else if (aggregation == Aggregation.SUM && mayOverflow(metric)) {
      wideSum(metric);
    } else if (aggregation == Aggregation.SUM) {
      sum(metric);
    } else {
      boolean greatest = aggregation == Aggregation.MAX;
      Bits bits = word(metric, metric.type().isFloating(), WordFolds.neutral(greatest));
      folds.add(WordFolds.extreme(bits.word(), greatest));
    }
  }

  /** The bounds rule this out for nearly every table, whose sums then take one word. */
  private boolean mayOverflow(Column metric) {
    Extent extent = input.extent(metric);
    long safe = Long.MAX_VALUE / Math.max(1, input.rows());
    return !metric.type().isFloating() && (extent.max() > safe || extent.min() < -safe);
  }

  private void wideSum(Column metric) {
    int low = word(metric, false, 0).word();
    int carry = builder.word().word();
    slots.computeIfPresent(metric, (column, slot) -> new WideSumSlot(slot, carry));
    folds.add(WordFolds.wideSum(low, carry));
  }

  private Bits sum(Column column) {
    Bits bits = word(column, false, 0);
    folds.add(
        column.type().isFloating()
            ? WordFolds.doubleSum(bits.word(), column.name())
            : WordFolds.longSum(bits.word(), column.name()));
    return bits;
  }

  private Bits word(Column column, boolean orderedDoubles, long ofNull) {
    Bits bits = builder.word();
    slots.put(
        column,
        new NumberSlot(input.source(column), presence(column), bits, orderedDoubles, ofNull));
    return bits;
  }

  private int string(Column column) {
    int index = builder.string();
    slots.put(column, new StringSlot(input.source(column), presence(column), index, false));
    return index;
  }

  private Presence presence(Column column) {
    Extent extent = input.extent(column);
    Presence presence = Presence.of(extent, builder);
    if (extent.hasNulls()) {
      presenceWords.add(presence.bit().word());
    }
    return presence;
  }
}
