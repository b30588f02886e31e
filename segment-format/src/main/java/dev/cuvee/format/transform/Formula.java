package dev.cuvee.format.transform;

import org.jspecify.annotations.Nullable;

/** A parsed expression. It holds no state, so threads may share it. */
public interface Formula {
  /** Throws {@link dev.cuvee.format.text.BadValueException} if the row's values do not suit it. */
  @Nullable Object evaluate(Row row);

  /** A literal, which a function may check and prepare once. */
  record Constant(@Nullable Object value) implements Formula {
    @Override
    public @Nullable Object evaluate(Row row) {
      return value;
    }
  }
}
