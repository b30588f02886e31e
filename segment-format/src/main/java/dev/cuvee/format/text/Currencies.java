package dev.cuvee.format.text;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The currency sign of each column. A sign is not stored, so amounts in two currencies would be
 * summed. The files of one load share an instance, from several threads.
 */
public final class Currencies {
  /** The one key for all values that transforms read. A config cannot declare its sign. */
  static final String TRANSFORM_INPUTS = "";

  private final Map<String, String> signs = new ConcurrentHashMap<>();
  private final boolean isDeclared;

  /** Without {@code declared} signs, a column's first amount sets its sign. */
  public Currencies(@Nullable Map<String, String> declared) {
    this.isDeclared = declared != null;
    if (declared != null) {
      signs.putAll(declared);
    }
  }

  public Optional<String> signOf(String column) {
    return Optional.ofNullable(signs.get(column));
  }

  void check(String column, String sign) {
    String expected =
        isDeclared && !column.equals(TRANSFORM_INPUTS)
            ? signs.get(column)
            : signs.computeIfAbsent(column, c -> sign);
    if (expected == null) {
      throw new BadValueException(
          "is in %1$s, and the column has no currency; if all its amounts are in %1$s, add \"%2$s\": \"%1$s\" to ingestionConfig.currencies"
              .formatted(sign, column));
    }
    if (!expected.equals(sign)) {
      throw new BadValueException(
          "is not in %s, as the column's other amounts are; convert it, or give each currency a column of its own"
              .formatted(expected));
    }
  }
}
