package dev.cuvee.format.merge;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.schema.DataType;
import org.jspecify.annotations.Nullable;

/**
 * A metric's aggregation, with its {@code aggregationFunctionParameters}.
 *
 * @param size a theta sketch's {@code nominalEntries} or a KLL sketch's {@code K}, if declared
 * @param samplingProbability a theta sketch's, if declared
 * @param hashedAs for a distinct-count sketch of another column, the type as which its values are
 *     hashed. It is fixed when the metric is defined, so widening that column changes no hash
 */
public record MetricRule(
    @JsonProperty("aggregation") Aggregation aggregation,
    @JsonProperty("size") @Nullable Integer size,
    @JsonProperty("samplingProbability") @Nullable Float samplingProbability,
    @JsonProperty("hashedAs") @Nullable DataType hashedAs) {
  public static final MetricRule SUM = of(Aggregation.SUM);

  public MetricRule(
      Aggregation aggregation, @Nullable Integer size, @Nullable Float samplingProbability) {
    this(aggregation, size, samplingProbability, null);
  }

  public MetricRule {
    boolean kll = aggregation == Aggregation.KLL;
    int smallest = kll ? 8 : 16;
    int largest = kll ? 65_535 : 1 << 26;
    if (size != null && (size < smallest || size > largest)) {
      throw new InvalidInputException(
          "%s is %s; use %s to %s"
              .formatted(kll ? "K" : "nominalEntries", size, smallest, largest));
    }
    if (samplingProbability != null && !(samplingProbability > 0 && samplingProbability <= 1)) {
      throw new InvalidInputException(
          "samplingProbability is " + samplingProbability + "; use more than 0 and at most 1");
    }
  }

  public static MetricRule of(Aggregation aggregation) {
    return new MetricRule(aggregation, null, null);
  }

  public MetricRule hashingAs(@Nullable DataType type) {
    return new MetricRule(aggregation, size, samplingProbability, type);
  }

  /** This rule for a new metric whose source has that type. Only a distinct count hashes. */
  public MetricRule forSource(DataType source) {
    if (aggregation != Aggregation.THETA_SKETCH && aggregation != Aggregation.HLL) {
      return this;
    }
    return hashingAs(
        switch (source) {
          case INT, LONG, BOOLEAN, TIMESTAMP, DATE -> DataType.LONG;
          // A theta sketch has no hash of a float.
          case FLOAT -> aggregation == Aggregation.HLL ? DataType.FLOAT : DataType.DOUBLE;
          case DOUBLE -> DataType.DOUBLE;
          case BIG_DECIMAL, STRING, JSON -> DataType.STRING;
          case BYTES -> null; // The source holds sketches already.
        });
  }
}
