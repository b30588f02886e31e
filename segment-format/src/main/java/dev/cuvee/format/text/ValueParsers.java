package dev.cuvee.format.text;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.google.common.base.Utf8;
import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.schema.LengthLimit;
import dev.cuvee.format.time.TimeFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HexFormat;

/** The parser of each data type. */
public final class ValueParsers {
  /** By default a factory keeps thousands of the keys that it has met, however long they are. */
  private static final JsonFactory JSON =
      JsonFactory.builder().disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES).build();

  private final FieldSpec field;
  private final ColumnVector vector;
  private final NumberParser numbers;

  private ValueParsers(FieldSpec field, ColumnVector vector, TextOptions options) {
    this.field = field;
    this.vector = vector;
    this.numbers = new NumberParser(field.name(), options);
  }

  public static ValueParser of(
      FieldSpec field, ColumnVector vector, TextOptions options, TimeCheck check) {
    if (field.format() != null) {
      return new TimeParser(field.format(), vector, options, check);
    }
    ValueParsers parsers = new ValueParsers(field, vector, options);
    return switch (vector.column().type()) {
      case INT, LONG -> parsers::addInteger;
      case FLOAT, DOUBLE -> parsers::addFloating;
      case BIG_DECIMAL -> parsers::addDecimal;
      case BOOLEAN -> parsers::addBoolean;
      case TIMESTAMP -> new TimeParser(TimeFormat.TIMESTAMP, vector, options, check);
      case DATE -> new TimeParser(TimeFormat.DATE, vector, options, check);
      case STRING -> parsers.limited(parsers::addText, 1);
      case JSON -> parsers.limited(parsers::addJson, 1);
      case BYTES -> parsers.limited(parsers::addHex, 2);
    };
  }

  private boolean addInteger(char[] text, int from, int to) {
    long value = numbers.parseLong(text, from, to);
    if (value != (int) value && field.dataType() == DataType.INT) {
      throw new BadValueException("does not fit an INT; make the field a LONG");
    }
    vector.addLong(value);
    return true;
  }

  private boolean addFloating(char[] text, int from, int to) {
    double value = numbers.parseDouble(text, from, to, vector.column().type() == DataType.FLOAT);
    if (Double.isNaN(value)) {
      return false;
    }
    vector.addDouble(value);
    return true;
  }

  private boolean addDecimal(char[] text, int from, int to) {
    try {
      vector.addDecimal(numbers.parseDecimal(text, from, to));
      return true;
    } catch (ArithmeticException e) {
      throw new BadValueException(
          "does not fit %d digits before the point and %d after; set the field's scale in the schema"
              .formatted(FieldSpec.DECIMAL_PRECISION - field.scale(), field.scale()));
    }
  }

  private boolean addBoolean(char[] text, int from, int to) {
    vector.addLong(Values.truth(new String(text, from, to - from)) ? 1 : 0);
    return true;
  }

  private boolean addText(char[] text, int from, int to) {
    int length = to - from;
    ByteStrings strings = vector.strings();
    strings.reserve(1, length);
    byte[] data = strings.data();
    int at = strings.byteCount();
    int allBits = 0;
    for (int i = 0; i < length; i++) {
      char c = text[from + i];
      data[at + i] = (byte) c;
      allBits |= c;
    }
    if (allBits < 0x80) {
      vector.addLong(strings.addWritten(length));
    } else {
      vector.addString(wellFormed(new String(text, from, length)));
    }
    return true;
  }

  /** JSON's escapes can spell half of a surrogate pair, which UTF-8 would store as a '?'. */
  private static String wellFormed(String text) {
    try {
      var unused = Utf8.encodedLength(text);
      return text;
    } catch (IllegalArgumentException e) {
      throw new BadValueException("holds half of a Unicode character");
    }
  }

  /** Stored as it is written. It is checked because Parquet readers trust the column's type. */
  private boolean addJson(char[] text, int from, int to) {
    try (JsonParser json = JSON.createParser(text, from, to - from)) {
      if (json.nextToken() == null || json.skipChildren().nextToken() != null) {
        throw new BadValueException("is not one JSON value");
      }
    } catch (JsonProcessingException e) {
      throw new BadValueException("is not JSON: " + Excerpts.of(e.getOriginalMessage()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return addText(text, from, to);
  }

  private boolean addHex(char[] text, int from, int to) {
    try {
      vector.addBytes(HexFormat.of().parseHex(new String(text, from, to - from)));
      return true;
    } catch (IllegalArgumentException e) {
      throw new BadValueException("is not BYTES, which are written as pairs of hex digits");
    }
  }

  /** Applies a declared {@code maxLength}, which counts characters, or bytes for BYTES. */
  private ValueParser limited(ValueParser parser, int charsPerUnit) {
    LengthLimit limit = field.rules().lengthLimit();
    if (limit == null) {
      return parser;
    }
    long maxChars = (long) limit.maxLength() * charsPerUnit;
    return (text, from, to) -> {
      if (to - from <= maxChars || Character.codePointCount(text, from, to - from) <= maxChars) {
        return parser.add(text, from, to);
      }
      return switch (limit.strategy()) {
        case NO_ACTION -> parser.add(text, from, to);
        case TRIM_LENGTH ->
            parser.add(
                text,
                from,
                Character.offsetByCodePoints(text, from, to - from, from, (int) maxChars));
        case SUBSTITUTE_DEFAULT_VALUE -> {
          String substitute = field.defaultNullValue();
          yield substitute != null && parser.add(substitute.toCharArray(), 0, substitute.length());
        }
        case ERROR ->
            throw new BadValueException("is longer than the maxLength of " + limit.maxLength());
      };
    };
  }
}
