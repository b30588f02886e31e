package dev.cuvee.format.segment;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.Decimals;
import dev.cuvee.format.page.ChunkForm;
import dev.cuvee.format.page.LeafLayout;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DateType;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.JsonType;
import org.apache.parquet.format.ListType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;

/**
 * A table's columns as a Parquet schema, and back.
 *
 * @param fieldIds of the table's fields. Those of lists' elements and of helpers follow from them
 */
public record OwnLayout(Map<String, Integer> fieldIds) implements ParquetLayout {
  private static final int MILLION = 1_000_000;
  private static final String LIST = "list";
  private static final String ELEMENT = "element";

  /** Numbers the columns from 1. */
  static OwnLayout inOrder(List<Column> columns) {
    Map<String, Integer> ids = new HashMap<>();
    columns.forEach(column -> ids.put(column.name(), ids.size() + 1));
    return new OwnLayout(ids);
  }

  /** A file of format 1 has no ids, and gives 0 for each. */
  static OwnLayout of(List<SchemaElement> elements) {
    Map<String, Integer> ids = new HashMap<>();
    for (int at = 1; at < elements.size(); at += elements.get(at).getNum_children() > 0 ? 3 : 1) {
      ids.put(elements.get(at).getName(), elements.get(at).getField_id());
    }
    return new OwnLayout(ids);
  }

  /** A hidden column that belongs to no field counts from an owner of 0. */
  public int idOf(String column) {
    if (!HelperColumn.isHidden(column)) {
      return fieldIds.getOrDefault(column, 0);
    }
    return idOf(HelperColumn.ownerOf(column))
        + MILLION * HelperColumn.of(column).map(kind -> kind.idMillions).orElse(1);
  }

  public static int elementId(int listId) {
    return listId + MILLION;
  }

  @Override
  public ChunkForm formOf(Column column) {
    return ChunkForm.of(column);
  }

  @Override
  public boolean hasBounds(Column column) {
    return true;
  }

  @Override
  public Map<String, String> metadata() {
    return Map.of();
  }

  @Override
  public List<SchemaElement> elements(List<Column> columns) {
    List<SchemaElement> elements = new ArrayList<>();
    elements.add(new SchemaElement("segment").setNum_children(columns.size()));
    for (Column column : columns) {
      int id = idOf(column.name());
      if (column.multiValue()) {
        elements.add(
            group(column.name(), FieldRepetitionType.OPTIONAL)
                .setField_id(id)
                .setConverted_type(ConvertedType.LIST)
                .setLogicalType(LogicalType.LIST(new ListType())));
        elements.add(group(LIST, FieldRepetitionType.REPEATED));
        elements.add(leaf(ELEMENT, column).setField_id(elementId(id)));
      } else {
        elements.add(leaf(column.name(), column).setField_id(id));
      }
    }
    return elements;
  }

  @Override
  public List<String> pathOf(Column column) {
    return column.multiValue() ? List.of(column.name(), LIST, ELEMENT) : List.of(column.name());
  }

  private static SchemaElement group(String name, FieldRepetitionType repetition) {
    return new SchemaElement(name).setRepetition_type(repetition).setNum_children(1);
  }

  private static SchemaElement leaf(String name, Column column) {
    SchemaElement leaf =
        new SchemaElement(name)
            .setType(LeafLayout.of(column).type())
            .setRepetition_type(FieldRepetitionType.OPTIONAL);
    return switch (column.type()) {
      case STRING ->
          leaf.setConverted_type(ConvertedType.UTF8)
              .setLogicalType(LogicalType.STRING(new StringType()));
      case JSON ->
          leaf.setConverted_type(ConvertedType.JSON)
              .setLogicalType(LogicalType.JSON(new JsonType()));
      case TIMESTAMP ->
          leaf.setConverted_type(ConvertedType.TIMESTAMP_MICROS)
              .setLogicalType(
                  LogicalType.TIMESTAMP(
                      new TimestampType(true, TimeUnit.MICROS(new MicroSeconds()))));
      case DATE ->
          leaf.setConverted_type(ConvertedType.DATE)
              .setLogicalType(LogicalType.DATE(new DateType()));
      case BIG_DECIMAL ->
          leaf.setType_length(Decimals.BYTES)
              .setConverted_type(ConvertedType.DECIMAL)
              .setScale(column.scale())
              .setPrecision(FieldSpec.DECIMAL_PRECISION)
              .setLogicalType(
                  LogicalType.DECIMAL(
                      new DecimalType(column.scale(), FieldSpec.DECIMAL_PRECISION)));
      default -> leaf;
    };
  }

  static List<Column> columnsOf(List<SchemaElement> elements) {
    List<Column> columns = new ArrayList<>();
    for (int at = 1; at < elements.size(); at++) {
      String name = elements.get(at).getName();
      boolean list = elements.get(at).getNum_children() > 0;
      at += list ? 2 : 0;
      SchemaElement leaf = elements.get(at);
      columns.add(new Column(name, typeOf(leaf), list, leaf.getScale()));
    }
    return List.copyOf(columns);
  }

  private static DataType typeOf(SchemaElement leaf) {
    ConvertedType converted = leaf.getConverted_type();
    return switch (leaf.getType()) {
      case INT32 -> converted == null ? DataType.INT : DataType.DATE;
      case INT64 -> converted == null ? DataType.LONG : DataType.TIMESTAMP;
      case FLOAT -> DataType.FLOAT;
      case DOUBLE -> DataType.DOUBLE;
      case BOOLEAN -> DataType.BOOLEAN;
      case FIXED_LEN_BYTE_ARRAY -> DataType.BIG_DECIMAL;
      case BYTE_ARRAY -> {
        if (converted == null) {
          yield DataType.BYTES;
        }
        yield converted == ConvertedType.JSON ? DataType.JSON : DataType.STRING;
      }
      case INT96 -> throw new IllegalArgumentException("it has an INT96 column");
    };
  }
}
