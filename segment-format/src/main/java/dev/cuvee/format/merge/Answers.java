package dev.cuvee.format.merge;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.ImmutableSortedSet;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldRole;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.schema.Schema;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/**
 * Says that a table keeps answers, and which sketches it keeps. {@link KeptColumns} turns that into
 * columns.
 *
 * @param percentiles metrics
 * @param distinct dimensions, which a rollup erases
 * @param lost in a merge's spec, the helper columns that its inputs can no longer give
 */
public record Answers(
    @JsonProperty("percentiles") List<String> percentiles,
    @JsonProperty("distinct") List<String> distinct,
    @JsonProperty("lost") List<String> lost) {
  public Answers {
    percentiles = ImmutableSortedSet.copyOf(percentiles).asList();
    distinct = ImmutableSortedSet.copyOf(distinct).asList();
    lost = ImmutableSortedSet.copyOf(lost).asList();
  }

  public Answers(List<String> percentiles, List<String> distinct) {
    this(percentiles, distinct, List.of());
  }

  /** Refuses a sketch of a column that cannot have one. */
  public void check(Schema schema, Metrics metrics) {
    for (String name : percentiles) {
      if (schema
              .field(name)
              .filter(field -> field.role() == FieldRole.METRIC && field.dataType().isNumeric())
              .isEmpty()
          || metrics.get(name).countsRows()) {
        throw new InvalidInputException(
            "percentiles names '%s', which is not a metric of numbers".formatted(name));
      }
    }
    for (String name : distinct) {
      if (schema.field(name).filter(Answers::canBeCounted).isEmpty()) {
        throw new InvalidInputException(
            "distinct names '%s', which is not a single-value dimension of type INT, LONG or STRING"
                .formatted(name));
      }
    }
  }

  /** The text of these types is the same in a merge and in SQL, and the text is what is hashed. */
  private static boolean canBeCounted(FieldSpec field) {
    return field.role() == FieldRole.DIMENSION
        && field.singleValue()
        && Set.of(DataType.INT, DataType.LONG, DataType.STRING).contains(field.dataType());
  }

  Answers losing(Collection<String> helpers) {
    return new Answers(percentiles, distinct, List.copyOf(helpers));
  }
}
