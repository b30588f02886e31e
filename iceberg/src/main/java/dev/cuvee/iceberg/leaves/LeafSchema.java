package dev.cuvee.iceberg.leaves;

import static java.util.Objects.requireNonNull;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.page.PageStyle;
import dev.cuvee.format.page.ParquetField;
import dev.cuvee.format.segment.ForeignLayout;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.format.SchemaElement;

/** An Iceberg schema, with the Parquet schema and the vectors that hold its rows. */
public final class LeafSchema {
  private final Schema schema;
  private final List<SchemaElement> elements;
  private final List<ParquetField> columns;
  private final List<Leaf> leaves = new ArrayList<>();
  private final Map<Integer, Leaf> byId = new HashMap<>();

  /** Throws {@link UnsupportedException} for a type that cannot be written. */
  public LeafSchema(Schema schema) {
    this.schema = schema;
    elements = ParquetSchema.of(schema);
    columns = ParquetField.columnsOf(elements);
    List<Column> vectors = layout(PageStyle.OWN).columns();
    for (ParquetField field : columns.stream().flatMap(ParquetField::leaves).toList()) {
      Leaf leaf =
          new Leaf(
              leaves.size(),
              schema.findField(field.element().getField_id()),
              field.layout(),
              vectors.get(leaves.size()));
      leaves.add(leaf);
      byId.put(leaf.field().fieldId(), leaf);
    }
  }

  /** This schema, with more fields after its own. */
  public LeafSchema plus(List<NestedField> more) {
    return new LeafSchema(
        new Schema(Stream.concat(schema.columns().stream(), more.stream()).toList()));
  }

  public Schema schema() {
    return schema;
  }

  public List<Leaf> leaves() {
    return leaves;
  }

  public Leaf leaf(int fieldId) {
    return requireNonNull(byId.get(fieldId));
  }

  List<ParquetField> columns() {
    return columns;
  }

  public ForeignLayout layout(PageStyle style) {
    return new ForeignLayout(elements, Map.of(), style);
  }

  /** One for each leaf. */
  public List<ColumnVector> newVectors() {
    return leaves.stream().map(leaf -> new ColumnVector(leaf.column())).toList();
  }
}
