package dev.cuvee.format.transform;

import dev.cuvee.format.text.Coercions;
import org.jspecify.annotations.Nullable;

/** The row that a formula is evaluated on. */
public interface Row {
  /**
   * One of the {@link dev.cuvee.format.text.Values}, by its place in {@link Transforms#columns}.
   */
  @Nullable Object get(int column);

  Coercions coercions();
}
