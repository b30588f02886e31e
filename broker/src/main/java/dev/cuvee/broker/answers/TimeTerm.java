package dev.cuvee.broker.answers;

import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;

/**
 * An expression that only rises or only falls with the time. If it has the same value at both ends
 * of a rounded step, it has that value for every loaded row in the step.
 *
 * @param origin the part of the query that depends on it
 * @param otherBound for a {@code BETWEEN}, the test of its other end
 */
record TimeTerm(JsonNode expression, JsonNode origin, Use use, @Nullable JsonNode otherBound) {
  /** How a query uses the time, which decides what a refusal suggests. */
  enum Use {
    /** The origin compares the time with a constant, and that constant can be moved. */
    BOUND,
    /** The origin is the time or a rounding of it, and a coarser rounding can take its place. */
    ROUNDING,
    OTHER
  }

  TimeTerm(JsonNode expression, JsonNode origin, Use use) {
    this(expression, origin, use, null);
  }
}
