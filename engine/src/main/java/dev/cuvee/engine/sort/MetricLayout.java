package dev.cuvee.engine.sort;

import static dev.cuvee.format.segment.HelperColumn.TABLE_ROWS;

import dev.cuvee.engine.fold.Fold;
import dev.cuvee.engine.fold.SketchFolds;
import dev.cuvee.engine.fold.StringFold;
import dev.cuvee.engine.fold.WordFolds;
import dev.cuvee.engine.input.Extent;
import dev.cuvee.engine.input.MergeInput;
import dev.cuvee.engine.rows.Bits;
import dev.cuvee.engine.rows.ShapeBuilder;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.merge.Aggregation;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MetricRule;
import dev.cuvee.format.segment.HelperColumn;
import dev.cuvee.format.segment.SegmentSchema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Gives each metric and helper of a rollup a whole word or string after the key, and a fold. */
final class MetricLayout {
  private final MergeInput input;
  private final ShapeBuilder builder;

  /** In the order in which they are packed. */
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
        addMetric(table.column(name), spec.metrics().get(name).rule());
      }
    }
    input.keptColumns().forEach(helper -> slots.put(helper, keptSlot(helper, table)));
    presenceWords.forEach(word -> folds.add(WordFolds.anyBit(word)));
  }

  Map<Column, Slot> slots() {
    return slots;
  }

  List<Fold> folds() {
    return folds;
  }

  private void addMetric(Column metric, MetricRule rule) {
    Aggregation aggregation = rule.aggregation();
    List<HelperColumn> helpers = aggregation.helpers(metric);
    Extent extent = input.extent(metric);
    if (helpers.contains(HelperColumn.ROWS)) {
      slots.put(metric, new DerivedSlot(addSum(HelperColumn.ROWS.beside(metric)), null));
    } else if (helpers.contains(HelperColumn.SUM)) {
      Bits sum = addSum(HelperColumn.SUM.beside(metric));
      slots.put(metric, new DerivedSlot(addSum(HelperColumn.COUNT.beside(metric)), sum));
    } else if (helpers.contains(HelperColumn.TIME)) {
      addFirstOrLast(metric, aggregation == Aggregation.LAST_WITH_TIME);
    } else {
      slots.put(metric, folded(metric, rule, extent));
    }
  }

  private Bits addSum(Column helper) {
    NumberSlot slot = sum(helper, input.extent(helper));
    slots.put(helper, slot);
    return slot.bits();
  }

  private void addFirstOrLast(Column metric, boolean latest) {
    Column times = HelperColumn.TIME.beside(metric);
    NumberSlot time = word(times, input.extent(times), true, WordFolds.neutral(latest));
    slots.put(times, time);
    int part;
    if (metric.type().isByteString()) {
      StringSlot value = string(metric, input.extent(metric));
      slots.put(metric, value);
      part = ~value.index();
    } else {
      NumberSlot value = word(metric, input.extent(metric), false, 0);
      slots.put(metric, value);
      part = value.bits().word();
    }
    folds.add(WordFolds.byTime(part, time.bits().word(), latest));
  }

  private Slot keptSlot(Column helper, SegmentSchema table) {
    HelperColumn kind = HelperColumn.of(helper.name()).orElseThrow();
    Extent stored = input.extent(helper);
    if (kind == HelperColumn.ROWS) {
      return new KeptSlot(sum(helper, Extent.COUNTS), TABLE_ROWS, new NullSlot(), new NullSlot());
    }
    if (kind == HelperColumn.PERCENTILES || kind == HelperColumn.DISTINCT) {
      StringSlot values = string(helper, stored);
      folds.add(SketchFolds.of(kind, values.index(), helper.name()));
      return new SketchSlot(kind, values);
    }
    Column owner = table.column(HelperColumn.ownerOf(helper.name()));
    Extent ofOwner = input.extent(owner);
    if (kind == HelperColumn.COUNT && !ofOwner.hasNulls() && !stored.hasValues()) {
      return new NullSlot(); // Every count is the row count.
    }
    ValueSlot values =
        kind == HelperColumn.COUNT
            ? sum(helper, Extent.COUNTS)
            : folded(helper, MetricRule.of(Aggregation.parse(kind.name())), ofOwner.with(stored));
    return new KeptSlot(values, owner, slot(owner), slot(TABLE_ROWS));
  }

  private Slot slot(Column column) {
    return Objects.requireNonNull(slots.get(column));
  }

  /** For an aggregation that needs no other column. */
  private ValueSlot folded(Column column, MetricRule rule, Extent extent) {
    if (column.type().isByteString()) {
      StringSlot slot = string(column, extent);
      folds.add(StringFold.of(slot.index(), column, rule));
      return slot;
    }
    return switch (rule.aggregation()) {
      case SUM -> mayOverflow(column, extent) ? wideSum(column, extent) : sum(column, extent);
      case MIN, MAX -> extreme(column, extent, rule.aggregation() == Aggregation.MAX);
      default -> throw new IllegalArgumentException(rule + " does not fold numbers");
    };
  }

  /** The bounds rule this out for nearly every table, whose sums then take one word. */
  private boolean mayOverflow(Column column, Extent extent) {
    long safe = Long.MAX_VALUE / Math.max(1, input.rows());
    return !column.type().isFloating() && (extent.max() > safe || extent.min() < -safe);
  }

  private ValueSlot wideSum(Column column, Extent extent) {
    NumberSlot low = word(column, extent, false, 0);
    int carry = builder.word().word();
    folds.add(WordFolds.wideSum(low.bits().word(), carry));
    return new WideSumSlot(low, carry);
  }

  private NumberSlot sum(Column column, Extent extent) {
    NumberSlot slot = word(column, extent, false, 0);
    int word = slot.bits().word();
    folds.add(
        column.type().isFloating()
            ? WordFolds.doubleSum(word, column.name())
            : WordFolds.longSum(word, column.name()));
    return slot;
  }

  private NumberSlot extreme(Column column, Extent extent, boolean greatest) {
    NumberSlot slot = word(column, extent, column.type().isFloating(), WordFolds.neutral(greatest));
    folds.add(WordFolds.extreme(slot.bits().word(), greatest));
    return slot;
  }

  private NumberSlot word(Column column, Extent extent, boolean orderedDoubles, long ofNull) {
    Bits bits = builder.word();
    return new NumberSlot(input.source(column), presence(extent), bits, orderedDoubles, ofNull);
  }

  private StringSlot string(Column column, Extent extent) {
    int index = builder.string();
    return new StringSlot(input.source(column), presence(extent), index, false);
  }

  private Presence presence(Extent extent) {
    Presence presence = Presence.of(extent, builder);
    if (extent.hasNulls()) {
      presenceWords.add(presence.bit().word());
    }
    return presence;
  }
}
