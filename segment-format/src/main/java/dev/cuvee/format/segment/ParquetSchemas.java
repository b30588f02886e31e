package dev.cuvee.format.segment;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.Decimals;
import dev.cuvee.format.page.LeafLayout;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldSpec;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.JsonType;
import org.apache.parquet.format.ListType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MilliSeconds;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;

/** Columns as a Parquet schema, and back. */
final class ParquetSchemas {
  private static final String LIST = "list";
  private static final String ELEMENT = "element";

  private ParquetSchemas() {}

  static List<SchemaElement> of(List<Column> columns) {
    List<SchemaElement> elements = new ArrayList<>();
    elements.add(new SchemaElement("segment").setNum_children(columns.size()));
    for (Column column : columns) {
      if (column.multiValue()) {
        elements.add(
            group(column.name(), FieldRepetitionType.OPTIONAL)
                .setConverted_type(ConvertedType.LIST)
                .setLogicalType(LogicalType.LIST(new ListType())));
        elements.add(group(LIST, FieldRepetitionType.REPEATED));
        elements.add(leaf(ELEMENT, column).setRepetition_type(FieldRepetitionType.REQUIRED));
      } else {
        elements.add(leaf(column.name(), column).setRepetition_type(FieldRepetitionType.OPTIONAL));
      }
    }
    return elements;
  }

  static List<String> pathOf(Column column) {
    return column.multiValue() ? List.of(column.name(), LIST, ELEMENT) : List.of(column.name());
  }

  private static SchemaElement group(String name, FieldRepetitionType repetition) {
    return new SchemaElement(name).setRepetition_type(repetition).setNum_children(1);
  }

  private static SchemaElement leaf(String name, Column column) {
    SchemaElement leaf = new SchemaElement(name).setType(LeafLayout.of(column).type());
    return switch (column.type()) {
      case STRING ->
          leaf.setConverted_type(ConvertedType.UTF8)
              .setLogicalType(LogicalType.STRING(new StringType()));
      case JSON ->
          leaf.setConverted_type(ConvertedType.JSON)
              .setLogicalType(LogicalType.JSON(new JsonType()));
      case TIMESTAMP ->
          leaf.setConverted_type(ConvertedType.TIMESTAMP_MILLIS)
              .setLogicalType(
                  LogicalType.TIMESTAMP(
                      new TimestampType(true, TimeUnit.MILLIS(new MilliSeconds()))));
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
      case INT32 -> DataType.INT;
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
