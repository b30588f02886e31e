package dev.cuvee.format.text;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import com.google.common.base.Throwables;
import com.google.common.base.Utf8;
import dev.cuvee.format.limits.Limit;
import dev.cuvee.format.limits.OverLimitException;
import dev.cuvee.format.limits.RowLimits;
import java.io.CharArrayWriter;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The values that typed files and transforms hand over: String, Long, Float, Double, BigDecimal,
 * Boolean, byte[], Instant, LocalDateTime, LocalDate, and lists and maps of these and of nulls.
 */
public final class Values {
  /** Past this, a number is written with an exponent: 1e999999999 has too many zeros. */
  private static final int MAX_PLAIN_SCALE = 100;

  private Values() {}

  /** Made on first use, since most files never need it. */
  private static final class Writer {
    static final ObjectMapper JSON =
        new ObjectMapper()
            .registerModule(
                new SimpleModule().addSerializer(Temporal.class, ToStringSerializer.instance));
  }

  /** The value as a cell of a CSV file would spell it. */
  public static String text(Object value) {
    if (value instanceof BigDecimal number) {
      return Math.abs(number.scale()) > MAX_PLAIN_SCALE
          ? number.toString()
          : number.toPlainString();
    } else if (value instanceof Double number) {
      return NumberOutput.toString(number, true);
    } else if (value instanceof Float number) {
      return NumberOutput.toString(number, true);
    } else if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    }
    return value instanceof List || value instanceof Map ? json(value) : value.toString();
  }

  public static String json(Object value) {
    CellText text = new CellText();
    try {
      Writer.JSON.writeValue(text, value);
      return text.toString();
    } catch (IOException e) {
      Throwable cause = Throwables.getRootCause(e);
      Throwables.throwIfInstanceOf(cause, OverLimitException.class);
      throw new BadValueException(
          "cannot be written as JSON: " + Excerpts.of(String.valueOf(cause.getMessage())));
    }
  }

  /** Escapes can make JSON six times as long as its values, so it is measured as it is written. */
  private static final class CellText extends CharArrayWriter {
    private static final Limit CHARS = RowLimits.LARGEST.cellChars();

    @Override
    public void write(char[] chars, int offset, int length) {
      CHARS.check((long) size() + length);
      super.write(chars, offset, length);
    }
  }

  /** The text, or the bytes if they are not UTF-8. */
  public static Object utf8(byte[] bytes) {
    String text = new String(bytes, StandardCharsets.UTF_8);
    return text.indexOf('\uFFFD') < 0 || Utf8.isWellFormed(bytes) ? text : bytes;
  }

  public static String uuid(byte[] bytes) {
    ByteBuffer halves = ByteBuffer.wrap(bytes);
    return new UUID(halves.getLong(), halves.getLong()).toString();
  }

  public static boolean truth(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "t", "yes", "y", "1" -> true;
      case "false", "f", "no", "n", "0" -> false;
      default -> throw new BadValueException("is neither true nor false");
    };
  }

  /** A JSON number: exact if it is written as a whole one. */
  public static Object numeral(String text) {
    if (!text.chars().allMatch(c -> c == '-' || Character.isDigit(c))) {
      return Double.valueOf(text.replace("INF", "Infinity"));
    }
    return narrow(new BigDecimal(text));
  }

  /** A Long, if the number is written as a whole one and fits. */
  public static Number narrow(BigDecimal number) {
    if (number.scale() == 0 && number.unscaledValue().bitLength() < Long.SIZE) {
      return number.longValue();
    }
    return number;
  }

  /** The number, which is finite, with the digits that it shows. */
  public static BigDecimal decimal(Number number) {
    return number instanceof Long whole ? BigDecimal.valueOf(whole) : new BigDecimal(text(number));
  }

  public static boolean isNaN(Object value) {
    return (value instanceof Double || value instanceof Float)
        && Double.isNaN(((Number) value).doubleValue());
  }

  /** A time without an offset is read in {@code zone}. */
  public static Instant instant(Temporal time, ZoneId zone) {
    if (time instanceof Instant instant) {
      return instant;
    }
    LocalDateTime local =
        time instanceof LocalDate date ? date.atStartOfDay() : (LocalDateTime) time;
    return local.toInstant(zone.getRules().getOffset(local));
  }

  public static long millis(Temporal time, ZoneId zone) {
    return instant(time, zone).toEpochMilli();
  }

  /** A count of units since the epoch, as an instant or as a time without a zone. */
  public static Temporal time(long count, long unitsPerSecond, boolean isUtc) {
    long nanos = Math.floorMod(count, unitsPerSecond) * (1_000_000_000 / unitsPerSecond);
    long seconds = Math.floorDiv(count, unitsPerSecond);
    return isUtc
        ? Instant.ofEpochSecond(seconds, nanos)
        : LocalDateTime.ofEpochSecond(seconds, (int) nanos, ZoneOffset.UTC);
  }

  /** About how many characters the value holds. */
  public static long size(@Nullable Object value) {
    if (value instanceof String text) {
      return text.length();
    } else if (value instanceof BigDecimal number) {
      return 1L + number.unscaledValue().bitLength() / 4;
    } else if (value instanceof Number || value == null) {
      return 1;
    } else if (value instanceof byte[] bytes) {
      return bytes.length;
    } else if (value instanceof List<?> list) {
      return list.stream().mapToLong(Values::size).sum();
    } else if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream().mapToLong(e -> size(e.getKey()) + size(e.getValue())).sum();
    }
    return 1;
  }
}
