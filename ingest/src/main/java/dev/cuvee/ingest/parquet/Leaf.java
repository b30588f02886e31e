package dev.cuvee.ingest.parquet;

import dev.cuvee.format.limits.RowBudget;
import dev.cuvee.format.text.BadValueException;
import dev.cuvee.format.text.Excerpts;
import dev.cuvee.format.text.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.function.Consumer;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.EnumLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntervalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.JsonLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Gives a column's stored values the meaning of its logical type. */
final class Leaf extends PrimitiveConverter {
  private static final long JULIAN_DAY_OF_EPOCH = 2_440_588;

  private final PrimitiveTypeName stored;
  private final @Nullable LogicalTypeAnnotation meaning;
  private final Consumer<@Nullable Object> target;
  private final RowBudget budget;
  private Object[] dictionary = {};

  Leaf(PrimitiveType type, RowBudget budget, Consumer<@Nullable Object> target) {
    this.stored = type.getPrimitiveTypeName();
    this.meaning = type.getLogicalTypeAnnotation();
    this.budget = budget;
    this.target = target;
    if (meaning instanceof IntervalLogicalTypeAnnotation
        || meaning instanceof Float16LogicalTypeAnnotation) {
      throw unsupported(type);
    }
  }

  static BadValueException unsupported(Type type) {
    return new BadValueException(
        "has the column %s of type %s, which cannot be read; cast it when you write the file"
            .formatted(Excerpts.of(type.getName()), type.getLogicalTypeAnnotation()));
  }

  @Override
  public boolean hasDictionarySupport() {
    return stored == PrimitiveTypeName.BINARY;
  }

  @Override
  public void setDictionary(Dictionary entries) {
    dictionary = new Object[entries.getMaxId() + 1];
    Arrays.setAll(dictionary, id -> binary(entries.decodeToBinary(id)));
  }

  @Override
  public void addValueFromDictionary(int id) {
    addCounted(dictionary[id]);
  }

  @Override
  public void addBinary(Binary value) {
    addCounted(binary(value));
  }

  private void addCounted(Object value) {
    budget.addChars(Values.size(value));
    target.accept(value);
  }

  @Override
  public void addBoolean(boolean value) {
    target.accept(value);
  }

  @Override
  public void addDouble(double value) {
    target.accept(value);
  }

  @Override
  public void addFloat(float value) {
    target.accept(value);
  }

  @Override
  public void addInt(int value) {
    addLong(isUnsigned() ? Integer.toUnsignedLong(value) : value);
  }

  @Override
  public void addLong(long value) {
    target.accept(integer(value));
  }

  private boolean isUnsigned() {
    return meaning instanceof IntLogicalTypeAnnotation integer && !integer.isSigned();
  }

  private Object integer(long value) {
    if (meaning instanceof TimestampLogicalTypeAnnotation time) {
      return Values.time(value, perSecond(time.getUnit()), time.isAdjustedToUTC());
    } else if (meaning instanceof DecimalLogicalTypeAnnotation decimal) {
      return BigDecimal.valueOf(value, decimal.getScale());
    } else if (meaning instanceof DateLogicalTypeAnnotation) {
      return LocalDate.ofEpochDay(value);
    } else if (meaning instanceof TimeLogicalTypeAnnotation time) {
      return LocalTime.ofNanoOfDay(value * (1_000_000_000 / perSecond(time.getUnit()))).toString();
    } else if (value < 0 && isUnsigned()) {
      return new BigDecimal(Long.toUnsignedString(value));
    }
    return value;
  }

  private static long perSecond(LogicalTypeAnnotation.TimeUnit unit) {
    return switch (unit) {
      case MILLIS -> 1_000;
      case MICROS -> 1_000_000;
      case NANOS -> 1_000_000_000;
    };
  }

  private Object binary(Binary value) {
    budget.checkBytes(value.length());
    byte[] bytes = value.getBytes();
    if (meaning instanceof StringLogicalTypeAnnotation
        || meaning instanceof EnumLogicalTypeAnnotation
        || meaning instanceof JsonLogicalTypeAnnotation) {
      return Values.utf8(bytes);
    } else if (meaning instanceof DecimalLogicalTypeAnnotation decimal) {
      return new BigDecimal(new BigInteger(bytes), decimal.getScale());
    } else if (meaning instanceof UUIDLogicalTypeAnnotation) {
      return Values.uuid(bytes);
    } else if (stored == PrimitiveTypeName.INT96) {
      ByteBuffer nanosAndDay = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
      return Instant.ofEpochSecond(
          (nanosAndDay.getInt(8) - JULIAN_DAY_OF_EPOCH) * 86_400, nanosAndDay.getLong(0));
    }
    return bytes;
  }
}
