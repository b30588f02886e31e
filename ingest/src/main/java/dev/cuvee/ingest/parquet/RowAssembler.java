package dev.cuvee.ingest.parquet;

import dev.cuvee.format.limits.RowBudget;
import dev.cuvee.format.page.ChunkStream;
import dev.cuvee.format.page.ParquetField;
import dev.cuvee.format.text.Values;
import dev.cuvee.ingest.rows.SourceColumn;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Puts a nested column's leaves together again, by their levels, as lists and maps of {@link
 * Values}.
 */
final class RowAssembler {
  /** One leaf of the row group. */
  record Leaf(ChunkStream chunk, SourceColumn.Meaning meaning) {
    /** From the next slot on. */
    SourceColumn.Stored rest() {
      return new SourceColumn.Stored(chunk.block(), chunk.position(), chunk.dictionary(), meaning);
    }
  }

  private final IntFunction<Leaf> leaves;
  private final RowBudget budget;

  /** The caller resets the budget for each row. */
  RowAssembler(IntFunction<Leaf> leaves, RowBudget budget) {
    this.leaves = leaves;
    this.budget = budget;
  }

  /** The column's value in the next row. */
  @Nullable Object next(ParquetField column) throws IOException {
    for (int leaf = 0; leaf < column.leafCount(); leaf++) {
      if (chunk(column, leaf).repetition() != 0) {
        throw levelsDisagree();
      }
    }
    if (column.leafCount() > 0 && chunk(column, 0).definition() < column.parentDefinition()) {
      skipAbsent(column, chunk(column, 0).definition());
      return null;
    }
    return read(column, null);
  }

  /** Reads a field whose parent is not null. A repeated one gives a list. */
  private @Nullable Object read(ParquetField field, @Nullable ParquetField parent)
      throws IOException {
    if (field.leafCount() == 0) {
      return null;
    }
    ChunkStream first = chunk(field, 0);
    if (first.definition() < field.definition()) {
      skipAbsent(field, field.definition() - 1);
      return field.isRepeated() ? List.of() : null;
    }
    if (!field.isRepeated()) {
      return readOne(field, parent);
    }
    List<@Nullable Object> list = new ArrayList<>();
    do {
      budget.addNestedValues(1);
      list.add(readOne(field, parent));
    } while (first.hasMore() && first.repetition() == field.repetition());
    return list;
  }

  /** A null or an empty list takes one slot of each leaf below it. */
  private void skipAbsent(ParquetField field, int definition) throws IOException {
    for (int leaf = 0; leaf < field.leafCount(); leaf++) {
      ChunkStream chunk = chunk(field, leaf);
      if (chunk.definition() != definition) {
        throw levelsDisagree();
      }
      chunk.skip(1);
    }
  }

  private @Nullable Object readOne(ParquetField field, @Nullable ParquetField parent)
      throws IOException {
    if (field.isLeaf()) {
      return readLeaf(field);
    }
    List<@Nullable Object> values = new ArrayList<>();
    for (ParquetField child : field.children()) {
      values.add(read(child, field));
    }
    if (parent != null && parent.isMap()) {
      return values;
    } else if (field.isMap()) {
      return map((List<?>) Objects.requireNonNull(values.get(0)));
    } else if (field.isList() || (parent != null && onlyWrapsElement(parent, field))) {
      return values.get(0);
    } else if (field.logicalType().isSet()) {
      throw field.unsupported(field.logicalType().getSetField().getFieldName());
    }
    return record(field, values);
  }

  private Object readLeaf(ParquetField field) throws IOException {
    Leaf leaf = leaves.apply(field.firstLeaf());
    if (leaf.chunk().definition() != field.definition()) {
      throw levelsDisagree();
    }
    Object value = Objects.requireNonNull(leaf.rest().value(0));
    leaf.chunk().skip(1);
    budget.addChars(value instanceof Number ? 0 : Values.size(value));
    return value;
  }

  /** The format's rule for telling today's three-level lists from older two-level ones. */
  private static boolean onlyWrapsElement(ParquetField parent, ParquetField group) {
    return parent.isList()
        && group.children().size() == 1
        && !group.children().get(0).isRepeated()
        && !group.name().equals("array")
        && !group.name().equals(parent.name() + "_tuple");
  }

  private static Object map(List<?> entries) {
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    for (Object entry : entries) {
      List<?> pair = (List<?>) entry;
      map.put(Values.text(pair.get(0)), pair.size() > 1 ? pair.get(1) : null);
    }
    return map;
  }

  private Object record(ParquetField group, List<@Nullable Object> values) {
    budget.addNestedValues(values.size());
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    for (int i = 0; i < values.size(); i++) {
      String name = group.children().get(i).name();
      budget.addChars(name.length());
      map.put(name, values.get(i));
    }
    return map;
  }

  private ChunkStream chunk(ParquetField field, int leaf) {
    return leaves.apply(field.firstLeaf() + leaf).chunk();
  }

  private static IOException levelsDisagree() {
    return new IOException("the levels of a nested column do not agree");
  }
}
