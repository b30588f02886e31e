package dev.cuvee.format.merge;

import dev.cuvee.format.InvalidInputException;
import org.jspecify.annotations.Nullable;

/**
 * A metric's aggregation, with its {@code aggregationFunctionParameters}.
 *
 * @param size a theta sketch's {@code nominalEntries} or a KLL sketch's {@code K}, if declared
 * @param samplingProbability a theta sketch's, if declared
 */
public record MetricRule(
    Aggregation aggregation, @Nullable Integer size, @Nullable Float samplingProbability) {

  public static final MetricRule SUM = of(Aggregation.SUM);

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
}
