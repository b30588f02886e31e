package dev.cuvee.format.column;

import dev.cuvee.format.schema.FieldSpec;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Arrays;

/** A BIG_DECIMAL as stored: its unscaled value in 16 bytes of big-endian two's complement. */
public final class Decimals {
  public static final int BYTES = 16;

  private Decimals() {}

  /**
   * Never rounds.
   *
   * @throws ArithmeticException if the value has too many digits before or after the point
   */
  public static byte[] encode(BigDecimal value, int scale) {
    BigDecimal shortest = value.stripTrailingZeros();
    long wholeDigits = shortest.signum() == 0 ? 0 : (long) shortest.precision() - shortest.scale();
    if (shortest.scale() > scale || wholeDigits > FieldSpec.DECIMAL_PRECISION - scale) {
      throw new ArithmeticException(
          "%s does not fit %s digits before the point and %s after"
              .formatted(value, FieldSpec.DECIMAL_PRECISION - scale, scale));
    }
    byte[] unscaled =
        shortest.setScale(scale, RoundingMode.UNNECESSARY).unscaledValue().toByteArray();
    byte[] stored = new byte[BYTES];
    Arrays.fill(stored, (byte) (value.signum() < 0 ? -1 : 0));
    System.arraycopy(unscaled, 0, stored, BYTES - unscaled.length, unscaled.length);
    return stored;
  }

  public static BigDecimal decode(byte[] data, int offset, int scale) {
    return new BigDecimal(new BigInteger(data, offset, BYTES), scale);
  }
}
