package dev.cuvee.iceberg.leaves;

import java.util.function.Function;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** Iceberg's transforms as plain functions. */
public final class BoundTransforms {
  private BoundTransforms() {}

  @SuppressWarnings("unchecked") // A transform takes the values of the type that it is bound to.
  public static Function<Object, @Nullable Object> of(Transform<?, ?> transform, Type source) {
    return ((Transform<Object, @Nullable Object>) transform).bind(source);
  }
}
