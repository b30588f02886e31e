package dev.cuvee.iceberg.leaves;

import static org.apache.parquet.format.Type.BOOLEAN;
import static org.apache.parquet.format.Type.BYTE_ARRAY;
import static org.apache.parquet.format.Type.DOUBLE;
import static org.apache.parquet.format.Type.FIXED_LEN_BYTE_ARRAY;
import static org.apache.parquet.format.Type.FLOAT;
import static org.apache.parquet.format.Type.INT32;
import static org.apache.parquet.format.Type.INT64;

import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DateType;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.ListType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MapType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.NanoSeconds;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.TimeType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.UUIDType;

/** Writes an Iceberg schema as a Parquet one, by the spec's appendix on Parquet. */
final class ParquetSchema {
  private final List<SchemaElement> elements = new ArrayList<>();

  private ParquetSchema() {}

  static List<SchemaElement> of(Schema schema) {
    ParquetSchema parquet = new ParquetSchema();
    parquet.elements.add(new SchemaElement("table").setNum_children(schema.columns().size()));
    schema.columns().forEach(parquet::add);
    return parquet.elements;
  }

  private void add(NestedField field) {
    SchemaElement element =
        new SchemaElement(AvroSchemaUtil.makeCompatibleName(field.name()))
            .setField_id(field.fieldId())
            .setRepetition_type(
                field.isOptional() ? FieldRepetitionType.OPTIONAL : FieldRepetitionType.REQUIRED);
    elements.add(element);
    Type type = field.type();
    if (!type.isNestedType()) {
      describe(type, element);
      return;
    }
    List<NestedField> children = type.asNestedType().fields();
    if (children.isEmpty()) {
      throw new UnsupportedException("The struct '%s' has no fields".formatted(field.name()));
    } else if (type.isListType()) {
      element
          .setNum_children(1)
          .setConverted_type(ConvertedType.LIST)
          .setLogicalType(LogicalType.LIST(new ListType()));
      elements.add(repeated("list", 1));
    } else if (type.isMapType()) {
      element
          .setNum_children(1)
          .setConverted_type(ConvertedType.MAP)
          .setLogicalType(LogicalType.MAP(new MapType()));
      elements.add(repeated("key_value", 2));
    } else {
      element.setNum_children(children.size());
    }
    children.forEach(this::add);
  }

  private static SchemaElement repeated(String name, int children) {
    return new SchemaElement(name)
        .setRepetition_type(FieldRepetitionType.REPEATED)
        .setNum_children(children);
  }

  private static void describe(Type type, SchemaElement leaf) {
    TimeUnit micros = TimeUnit.MICROS(new MicroSeconds());
    switch (type.typeId()) {
      case BOOLEAN -> leaf.setType(BOOLEAN);
      case INTEGER -> leaf.setType(INT32);
      case LONG -> leaf.setType(INT64);
      case FLOAT -> leaf.setType(FLOAT);
      case DOUBLE -> leaf.setType(DOUBLE);
      case DATE ->
          leaf.setType(INT32)
              .setConverted_type(ConvertedType.DATE)
              .setLogicalType(LogicalType.DATE(new DateType()));
      case TIME ->
          leaf.setType(INT64)
              .setConverted_type(ConvertedType.TIME_MICROS)
              .setLogicalType(LogicalType.TIME(new TimeType(false, micros)));
      case TIMESTAMP ->
          leaf.setType(INT64)
              .setConverted_type(ConvertedType.TIMESTAMP_MICROS)
              .setLogicalType(
                  LogicalType.TIMESTAMP(
                      new TimestampType(((Types.TimestampType) type).shouldAdjustToUTC(), micros)));
      case TIMESTAMP_NANO ->
          leaf.setType(INT64)
              .setLogicalType(
                  LogicalType.TIMESTAMP(
                      new TimestampType(
                          ((Types.TimestampNanoType) type).shouldAdjustToUTC(),
                          TimeUnit.NANOS(new NanoSeconds()))));
      case STRING ->
          leaf.setType(BYTE_ARRAY)
              .setConverted_type(ConvertedType.UTF8)
              .setLogicalType(LogicalType.STRING(new StringType()));
      case BINARY -> leaf.setType(BYTE_ARRAY);
      case FIXED ->
          leaf.setType(FIXED_LEN_BYTE_ARRAY).setType_length(((Types.FixedType) type).length());
      case UUID ->
          leaf.setType(FIXED_LEN_BYTE_ARRAY)
              .setType_length(16)
              .setLogicalType(LogicalType.UUID(new UUIDType()));
      case DECIMAL -> describeDecimal((Types.DecimalType) type, leaf);
      default ->
          throw new UnsupportedException(
              "The column '%s' has the type %s".formatted(leaf.getName(), type));
    }
  }

  private static void describeDecimal(Types.DecimalType type, SchemaElement leaf) {
    int precision = type.precision();
    leaf.setConverted_type(ConvertedType.DECIMAL)
        .setPrecision(precision)
        .setScale(type.scale())
        .setLogicalType(LogicalType.DECIMAL(new DecimalType(type.scale(), precision)));
    if (precision <= 18) {
      leaf.setType(precision <= 9 ? INT32 : INT64);
    } else {
      leaf.setType(FIXED_LEN_BYTE_ARRAY).setType_length(TypeUtil.decimalRequiredBytes(precision));
    }
  }
}
