package dev.cuvee.ingest.rows;

import dev.cuvee.format.limits.RowBudget;
import dev.cuvee.format.limits.RowLimits;
import dev.cuvee.format.text.BadValueException;
import dev.cuvee.format.text.Coercions;
import dev.cuvee.format.text.TextOptions;
import dev.cuvee.format.text.Values;
import dev.cuvee.format.transform.Formula;
import dev.cuvee.format.transform.Row;
import dev.cuvee.format.transform.Transforms;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Applies a table's transforms and filter to the row that is being loaded. */
final class RowFormulas implements Row {
  /** Takes a value that its column refused, or null if the formula itself failed. */
  interface Faults {
    void badValue(int column, @Nullable Object value, BadValueException failure);
  }

  private final Transforms transforms;
  private final FieldLoader[] loaders;
  private final Coercions coercions;

  /** By column, the row's values that no vector holds: bad ones, and those of no field. */
  private final @Nullable Object[] unstored;

  /** Counts the values that the reader does not see: those of split cells, and computed ones. */
  final RowBudget built;

  /** Counts the input of one formula, which bounds the size of its intermediate results. */
  private final RowBudget input;

  private int row;

  RowFormulas(Transforms transforms, FieldLoader[] loaders, TextOptions options, RowLimits limits) {
    this.transforms = transforms;
    this.loaders = loaders;
    this.coercions = new Coercions(options);
    this.unstored = new Object[transforms.columns().size()];
    this.built = new RowBudget(limits);
    this.input = new RowBudget(limits);
  }

  boolean isEmpty() {
    return transforms.isEmpty();
  }

  boolean touches(int column) {
    return transforms.touches(column);
  }

  int columnCount() {
    return unstored.length;
  }

  void setUnstored(int column, @Nullable Object value) {
    unstored[column] = value;
  }

  /**
   * Computes the row at this place in the vectors. Returns true if the filter drops it.
   *
   * @throws BadValueException if the filter cannot take its values
   */
  boolean apply(int rowInVectors, Faults faults) {
    row = rowInVectors;
    for (Transforms.Assignment assignment : transforms.assignments()) {
      if (get(assignment.column()) == null) {
        compute(assignment.column(), assignment.function(), faults);
      }
    }
    input.reset();
    return transforms.drops(this);
  }

  private void compute(int column, Formula function, Faults faults) {
    Object value = null;
    try {
      input.reset();
      value = function.evaluate(this);
      built.addChars(Values.size(value));
      built.addNestedValues(value instanceof List<?> list ? list.size() : 0);
      if (column >= loaders.length) {
        unstored[column] = value;
      } else if (value != null) {
        var unused = loaders[column].addComputed(value);
      }
    } catch (BadValueException e) {
      faults.badValue(column, value, e);
    }
  }

  /** Returns about how much text the row has built. */
  long endRow() {
    long size = built.chars() + built.nestedValues();
    built.reset();
    if (!transforms.isEmpty()) {
      Arrays.fill(unstored, null);
    }
    return size;
  }

  /** A field's value is seen as it is stored, so its spelling in the file does not matter. */
  @Override
  public @Nullable Object get(int column) {
    boolean isStored = column < loaders.length && loaders[column].rowCount() > row;
    Object value = isStored ? loaders[column].lastValue() : unstored[column];
    input.addChars(Values.size(value));
    return value;
  }

  @Override
  public Coercions coercions() {
    return coercions;
  }
}
