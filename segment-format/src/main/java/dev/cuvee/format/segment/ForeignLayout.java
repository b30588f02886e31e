package dev.cuvee.format.segment;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.page.ChunkForm;
import dev.cuvee.format.page.PageStyle;
import dev.cuvee.format.page.ParquetField;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.text.BadValueException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;

/**
 * Another writer's Parquet schema, which a merge keeps as it is. Each leaf is a column of its
 * physical type, named by its path. A nested leaf is a multi-value column with {@link
 * dev.cuvee.format.column.RowLevels}, so the engine moves its rows without knowing what they mean.
 */
public final class ForeignLayout implements ParquetLayout {
  private record Leaf(ChunkForm form, List<String> path, ParquetField field) {}

  private final List<SchemaElement> elements;
  private final Map<String, String> metadata;
  private final PageStyle style;
  private final Map<String, Leaf> leaves = new LinkedHashMap<>();
  private final Set<String> lowerCaseNames = new HashSet<>();

  public ForeignLayout(List<SchemaElement> elements, Map<String, String> metadata) {
    this(elements, metadata, PageStyle.OWN);
  }

  public ForeignLayout(
      List<SchemaElement> elements, Map<String, String> metadata, PageStyle style) {
    this.style = style;
    this.elements = List.copyOf(elements);
    this.metadata = Map.copyOf(Maps.filterKeys(metadata, key -> !key.startsWith("cuvee.")));
    ParquetField.columnsOf(elements).forEach(column -> add(column, List.of()));
  }

  /** Refuses a table's segment, whose ledger and folding such a merge would lose. */
  public static ForeignLayout of(FileMetaData file) {
    Map<String, String> metadata = metadataOf(file);
    if (metadata.containsKey(Footer.VERSION_KEY) && !metadata.containsKey(Footer.FOREIGN_KEY)) {
      throw new BadValueException(
          "is a table's segment, so it needs the table's schema and config");
    }
    return new ForeignLayout(file.getSchema(), metadata);
  }

  /** A footer's keys and values. A key may have no value. */
  static Map<String, String> metadataOf(FileMetaData file) {
    Map<String, String> metadata = new HashMap<>();
    for (KeyValue entry :
        file.isSetKey_value_metadata() ? file.getKey_value_metadata() : List.<KeyValue>of()) {
      metadata.put(entry.getKey(), Strings.nullToEmpty(entry.getValue()));
    }
    return metadata;
  }

  private void add(ParquetField field, List<String> above) {
    List<String> path = Stream.concat(above.stream(), Stream.of(field.name())).toList();
    field.children().forEach(child -> add(child, path));
    if (field.isLeaf()) {
      Column column = columnOf(freeName(path), field);
      leaves.put(
          column.name(),
          new Leaf(new ChunkForm(column, field.layout(), false, style), path, field));
    }
  }

  /** The column whose vectors hold a leaf's rows as they are stored. */
  public static Column columnOf(String name, ParquetField leaf) {
    boolean isNested = leaf.repetition() > 0 || leaf.definition() > 1;
    return new Column(
        name, leaf.isText() ? DataType.STRING : leaf.layout().physicalColumn().type(), isNested, 0);
  }

  /** Parquet allows names that a schema does not. The file keeps its own. */
  private String freeName(List<String> path) {
    String name = String.join(".", path).replaceAll("[$\\p{Cc}]", "_").strip();
    while (name.isEmpty() || !lowerCaseNames.add(name.toLowerCase(Locale.ROOT))) {
      name += "_";
    }
    return name;
  }

  /** In the order of a row group's chunks. */
  public List<Column> columns() {
    return leaves.values().stream().map(leaf -> leaf.form.column()).toList();
  }

  /** The schema for a merge of such files, in which every column is a dimension. */
  public Schema schema() {
    return new Schema(
        "files",
        columns().stream()
            .map(
                column ->
                    column.multiValue()
                        ? FieldSpec.multiValue(column.name(), column.type())
                        : FieldSpec.dimension(column.name(), column.type()))
            .toList());
  }

  /** Whether the other has the same columns. The name of a schema's root means nothing. */
  public boolean isLike(ForeignLayout other) {
    return elements
        .subList(1, elements.size())
        .equals(other.elements.subList(1, other.elements.size()));
  }

  @Override
  public List<SchemaElement> elements(List<Column> columns) {
    checkArgument(columns.equals(columns()), "A merge of other writers' files keeps their columns");
    return elements;
  }

  public List<SchemaElement> elements() {
    return elements;
  }

  @Override
  public List<String> pathOf(Column column) {
    return leaf(column).path;
  }

  @Override
  public ChunkForm formOf(Column column) {
    return leaf(column).form;
  }

  @Override
  public boolean hasBounds(Column column) {
    ParquetField field = leaf(column).field;
    SchemaElement element = field.element();
    boolean isPlain =
        !element.isSetConverted_type()
            && (!field.logicalType().isSet() || field.logicalType().isSetUUID());
    return column.type() == DataType.BYTES
        ? isPlain && element.getType() != Type.INT96
        : !field.isUnsigned();
  }

  @Override
  public Map<String, String> metadata() {
    return metadata;
  }

  private Leaf leaf(Column column) {
    return requireNonNull(leaves.get(column.name()));
  }
}
