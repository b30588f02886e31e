package dev.cuvee.ingest.parquet;

import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.limits.RowBudget;
import dev.cuvee.format.page.ParquetField;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.text.Values;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.SourceColumn;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/**
 * Gives a column's stored values the meaning of its logical type, or of its older converted type.
 */
final class LeafMeaning implements SourceColumn.Meaning {
  private static final long JULIAN_DAY_OF_EPOCH = 2_440_588;
  private static final long MILLIS = 1_000;
  private static final long MICROS = 1_000_000;
  private static final long NANOS = 1_000_000_000;

  private interface Conversion {
    Object of(long word, ByteStrings strings);
  }

  private final ParquetField leaf;
  private final LogicalType logical;
  private final InputFile file;
  private final RowBudget budget;
  private final Conversion conversion;
  private @Nullable DataType plainType;
  private long unitsPerSecond = MILLIS;

  LeafMeaning(ParquetField leaf, InputFile file, RowBudget budget) {
    this.leaf = leaf;
    logical = leaf.logicalType();
    this.file = file;
    this.budget = budget;
    if (leaf.is(ConvertedType.INTERVAL)) {
      throw leaf.unsupported("INTERVAL");
    }
    conversion =
        switch (leaf.element().getType()) {
          case BOOLEAN -> plain(DataType.BOOLEAN, word -> word != 0);
          case FLOAT -> plain(DataType.FLOAT, word -> (float) Double.longBitsToDouble(word));
          case DOUBLE -> plain(DataType.DOUBLE, Double::longBitsToDouble);
          case INT32, INT64 -> ofInteger();
          case INT96 -> ofBytes(LeafMeaning::int96);
          case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> ofBytes(meaningOfBytes());
        };
  }

  @Override
  public Object valueOf(long word, ByteStrings strings) {
    return file.decode(ParquetFile.FORMAT, () -> conversion.of(word, strings));
  }

  @Override
  public @Nullable DataType plainType() {
    return plainType;
  }

  @Override
  public long unitsPerSecond() {
    return unitsPerSecond;
  }

  private Conversion plain(DataType type, LongFunction<Object> value) {
    plainType = type;
    return (word, strings) -> value.apply(word);
  }

  private Conversion ofInteger() {
    if (logical.isSetTIMESTAMP()) {
      return timestamp(
          perSecond(logical.getTIMESTAMP().getUnit()), logical.getTIMESTAMP().isIsAdjustedToUTC());
    } else if (leaf.is(ConvertedType.TIMESTAMP_MILLIS) || leaf.is(ConvertedType.TIMESTAMP_MICROS)) {
      return timestamp(leaf.is(ConvertedType.TIMESTAMP_MILLIS) ? MILLIS : MICROS, true);
    } else if (logical.isSetTIME()) {
      return timeOfDay(perSecond(logical.getTIME().getUnit()));
    } else if (leaf.is(ConvertedType.TIME_MILLIS) || leaf.is(ConvertedType.TIME_MICROS)) {
      return timeOfDay(leaf.is(ConvertedType.TIME_MILLIS) ? MILLIS : MICROS);
    } else if (isDecimal()) {
      return (word, strings) -> BigDecimal.valueOf(word, scale());
    } else if (logical.isSetDATE() || leaf.is(ConvertedType.DATE)) {
      return plain(DataType.DATE, LocalDate::ofEpochDay);
    } else if (!leaf.isUnsigned()) {
      return plain(DataType.LONG, word -> word);
    } else if (leaf.element().getType() == Type.INT32) {
      return (word, strings) -> Integer.toUnsignedLong((int) word);
    }
    return (word, strings) ->
        word < 0 ? new BigDecimal(Long.toUnsignedString(word)) : (Object) word;
  }

  private Conversion timestamp(long perSecond, boolean isUtc) {
    unitsPerSecond = perSecond;
    return plain(DataType.TIMESTAMP, word -> Values.time(word, perSecond, isUtc));
  }

  private static Conversion timeOfDay(long perSecond) {
    return (word, strings) -> LocalTime.ofNanoOfDay(word * (NANOS / perSecond)).toString();
  }

  private static long perSecond(TimeUnit unit) {
    if (!unit.isSet()) {
      throw new IllegalStateException("a time has an unknown unit");
    }
    return unit.isSetMILLIS() ? MILLIS : unit.isSetMICROS() ? MICROS : NANOS;
  }

  private boolean isDecimal() {
    return logical.isSetDECIMAL() || leaf.is(ConvertedType.DECIMAL);
  }

  private int scale() {
    return logical.isSetDECIMAL() ? logical.getDECIMAL().getScale() : leaf.element().getScale();
  }

  private Conversion ofBytes(Function<byte[], Object> value) {
    return (word, strings) -> {
      budget.checkBytes(strings.length((int) word));
      return value.apply(strings.get((int) word));
    };
  }

  private Function<byte[], Object> meaningOfBytes() {
    if (leaf.isText()) {
      plainType = DataType.STRING;
      return Values::utf8;
    } else if (isDecimal()) {
      return bytes -> new BigDecimal(new BigInteger(bytes), scale());
    } else if (logical.isSetUUID()) {
      return Values::uuid;
    }
    return logical.isSetFLOAT16() ? LeafMeaning::float16 : bytes -> bytes;
  }

  private static Instant int96(byte[] bytes) {
    ByteBuffer nanosAndDay = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    return Instant.ofEpochSecond(
        (nanosAndDay.getInt(8) - JULIAN_DAY_OF_EPOCH) * 86_400, nanosAndDay.getLong(0));
  }

  /**
   * A sign, five bits of exponent and ten of fraction. Java has a call for this from version 20.
   */
  private static Float float16(byte[] bytes) {
    short bits = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getShort();
    int exponent = (bits >> 10) & 0x1f;
    int fraction = bits & 0x3ff;
    float size =
        switch (exponent) {
          case 0 -> Math.scalb((float) fraction, -24);
          case 0x1f -> fraction == 0 ? Float.POSITIVE_INFINITY : Float.NaN;
          default -> Math.scalb((float) (0x400 | fraction), exponent - 25);
        };
    return bits < 0 ? -size : size;
  }
}
