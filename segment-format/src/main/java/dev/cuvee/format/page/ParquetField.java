package dev.cuvee.format.page;

import dev.cuvee.format.limits.Limit;
import dev.cuvee.format.text.BadValueException;
import dev.cuvee.format.text.Excerpts;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;

/**
 * A node of a Parquet schema.
 *
 * @param repetition the level at which it repeats, or that of the nearest field above it that does
 * @param definition the level from which it is not null
 * @param firstLeaf the place of its first leaf among a row group's column chunks
 */
public record ParquetField(
    SchemaElement element,
    int repetition,
    int definition,
    int firstLeaf,
    int leafCount,
    List<ParquetField> children) {
  private static final Limit DEPTH = Limit.fixed("the schema", 100, "levels");

  public static final int MAX_COLUMNS = 20_000;

  /** A list takes three elements of the schema. */
  private static final int MAX_ELEMENTS = 3 * MAX_COLUMNS + 1;

  /**
   * The file's top-level columns. The elements come depth first, each with its count of children.
   */
  public static List<ParquetField> columnsOf(List<SchemaElement> elements) {
    if (elements.size() > MAX_ELEMENTS) {
      throw new BadValueException("is over the limit of " + MAX_COLUMNS + " columns");
    }
    Iterator<SchemaElement> rest = elements.iterator();
    return read(rest.next(), rest, 0, 0, 0, 0).children();
  }

  private static ParquetField read(
      SchemaElement element,
      Iterator<SchemaElement> rest,
      int depth,
      int repetition,
      int definition,
      int firstLeaf) {
    DEPTH.check(depth);
    List<ParquetField> children = new ArrayList<>();
    int leaves = element.getNum_children() <= 0 && element.isSetType() ? 1 : 0;
    while (children.size() < element.getNum_children()) {
      SchemaElement next = rest.next();
      FieldRepetitionType kind = next.getRepetition_type();
      if (kind == null) {
        throw new IllegalStateException("a column does not say whether it is optional");
      }
      ParquetField child =
          read(
              next,
              rest,
              depth + 1,
              repetition + (kind == FieldRepetitionType.REPEATED ? 1 : 0),
              definition + (kind == FieldRepetitionType.REQUIRED ? 0 : 1),
              firstLeaf + leaves);
      children.add(child);
      leaves += child.leafCount;
    }
    return new ParquetField(element, repetition, definition, firstLeaf, leaves, children);
  }

  public String name() {
    return element.getName();
  }

  public boolean isLeaf() {
    return children.isEmpty() && leafCount == 1;
  }

  public boolean isRepeated() {
    return element.getRepetition_type() == FieldRepetitionType.REPEATED;
  }

  public boolean isList() {
    return is(ConvertedType.LIST) || logicalType().isSetLIST();
  }

  /** Older writers put MAP_KEY_VALUE on the map, on its entries, or on both. */
  public boolean isMap() {
    return is(ConvertedType.MAP)
        || logicalType().isSetMAP()
        || (is(ConvertedType.MAP_KEY_VALUE) && !isRepeated());
  }

  /** A record that each row has at most once. */
  public boolean isStruct() {
    return !children.isEmpty() && !isRepeated() && !isList() && !isMap() && !logicalType().isSet();
  }

  /** One that is not set, if the field has none. */
  public LogicalType logicalType() {
    return element.isSetLogicalType() ? element.getLogicalType() : new LogicalType();
  }

  public boolean is(ConvertedType type) {
    return element.getConverted_type() == type;
  }

  public boolean isText() {
    return element.getType() == Type.BYTE_ARRAY
        && (logicalType().isSetSTRING()
            || logicalType().isSetENUM()
            || logicalType().isSetJSON()
            || is(ConvertedType.UTF8)
            || is(ConvertedType.ENUM)
            || is(ConvertedType.JSON));
  }

  /** Whether the top bit of its stored numbers may be a digit. */
  public boolean isUnsigned() {
    return logicalType().isSetINTEGER()
        ? !logicalType().getINTEGER().isIsSigned()
        : is(ConvertedType.UINT_32) || is(ConvertedType.UINT_64);
  }

  /** The level from which the field above it is not null. */
  public int parentDefinition() {
    return definition - (element.getRepetition_type() == FieldRepetitionType.REQUIRED ? 0 : 1);
  }

  public Stream<ParquetField> leaves() {
    return isLeaf() ? Stream.of(this) : children.stream().flatMap(ParquetField::leaves);
  }

  public LeafLayout layout() {
    if (element.getType() == Type.FIXED_LEN_BYTE_ARRAY && element.getType_length() <= 0) {
      throw new IllegalStateException("a column of fixed length has no length");
    }
    return new LeafLayout(element.getType(), element.getType_length(), repetition, definition);
  }

  public BadValueException unsupported(String type) {
    return new BadValueException(
        "has the column %s of type %s, which cannot be read; cast it when you write the file"
            .formatted(Excerpts.of(name()), type));
  }
}
