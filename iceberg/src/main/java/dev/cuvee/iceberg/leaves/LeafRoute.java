package dev.cuvee.iceberg.leaves;

import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.page.ParquetField;
import dev.cuvee.format.segment.ForeignLayout;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Fills one leaf's vector from a leaf of a file, whose levels and type may differ. */
final class LeafRoute {
  /** In a table of definition levels: the file has a null where the schema allows none. */
  static final int FORBIDDEN = -1;

  /** Null if the file has nothing to go by, so that every row is the same. */
  final @Nullable ParquetField source;

  private final Leaf leaf;
  private final int[] definitions;
  private final int maxRepetition;
  private final Promotion values;
  private long[] newRepetitions = new long[16];
  private long[] newDefinitions = new long[16];

  /**
   * @param definitions the leaf's level for each of the source's. The last stands for all higher
   *     ones
   * @param maxRepetition slots that repeat more deeply are passed over. They are there when the
   *     source only stands in for a field that the file lacks
   */
  LeafRoute(
      @Nullable ParquetField source,
      Leaf leaf,
      int[] definitions,
      int maxRepetition,
      Promotion values) {
    this.source = source;
    this.leaf = leaf;
    this.definitions = definitions;
    this.maxRepetition = maxRepetition;
    this.values = values;
  }

  /** Whether the file's leaf can be read straight into the leaf's vector. */
  boolean isDirect() {
    return source != null
        && values == Promotion.NONE
        && Arrays.equals(definitions, IntStream.rangeClosed(0, source.definition()).toArray())
        && source.definition() == leaf.layout().maxDefinition();
  }

  /** A vector for the file's leaf as it is stored. */
  ColumnVector newSourceVector() {
    return new ColumnVector(
        source == null ? leaf.column() : ForeignLayout.columnOf("source", source));
  }

  /** Moves the source vector's rows, or so many equal ones if there is no source, to the target. */
  void move(ColumnVector from, int rows, ColumnVector to) {
    for (int row = 0; row < rows; row++) {
      int slots = source == null ? addSlot(0, 0, 0, from, 0, to) : addSlots(source, from, row, to);
      if (leaf.column().multiValue()) {
        to.endList();
        to.setLevels(
            to.rowCount() - 1, leaf.layout().levelsOf(newRepetitions, newDefinitions, 0, slots));
      } else if (newDefinitions[0] < leaf.layout().maxDefinition()) {
        to.addNull();
      }
    }
    from.clear();
  }

  private int addSlots(ParquetField stored, ColumnVector from, int row, ColumnVector to) {
    if (from.isNull(row)) {
      return addSlot(0, 0, 0, from, 0, to);
    }
    byte[] levels = from.levels(row);
    int slots = 0;
    for (int slot = 0, at = from.firstValue(row), count = from.slotCount(row);
        slot < count;
        slot++) {
      int repetition = levels != null ? levels[2 * slot] : Math.min(slot, 1) * stored.repetition();
      int definition = levels != null ? levels[2 * slot + 1] : stored.definition();
      if (repetition <= maxRepetition) {
        slots = addSlot(slots, repetition, definition, from, at, to);
      }
      at += definition == stored.definition() ? 1 : 0;
    }
    return slots;
  }

  /** Returns the row's count of slots with this one. */
  private int addSlot(
      int slot, int repetition, int storedDefinition, ColumnVector from, int at, ColumnVector to) {
    int definition = definitions[Math.min(storedDefinition, definitions.length - 1)];
    if (definition == FORBIDDEN) {
      throw new UnsupportedException(
          "It has a null in '%s', or above it, where the schema allows none"
              .formatted(leaf.field().name()));
    } else if (definition == leaf.layout().maxDefinition()) {
      values.add(from, at, to);
    }
    if (slot == newRepetitions.length) {
      newRepetitions = Arrays.copyOf(newRepetitions, 2 * slot);
      newDefinitions = Arrays.copyOf(newDefinitions, 2 * slot);
    }
    newRepetitions[slot] = repetition;
    newDefinitions[slot] = definition;
    return slot + 1;
  }
}
