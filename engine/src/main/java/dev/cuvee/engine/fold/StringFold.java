package dev.cuvee.engine.fold;

import dev.cuvee.engine.rows.Rows;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.Decimals;
import dev.cuvee.format.merge.MetricRule;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.sketch.Sketches;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;

/**
 * Folds a byte string: a decimal or a sketch. An empty one changes nothing.
 *
 * @param subject names the result in an error
 * @param combiner gets two members or more
 */
public record StringFold(int index, String subject, Function<List<byte[]>, byte[]> combiner)
    implements Fold {
  public static Fold of(int index, Column metric, MetricRule rule) {
    return new StringFold(
        index,
        "%s of '%s'".formatted(rule.aggregation().pinotName(), metric.name()),
        metric.type() == DataType.BIG_DECIMAL
            ? members -> decimal(members, metric, rule)
            : members -> sketch(members, rule));
  }

  @Override
  public void fold(Rows rows, Groups groups, Rows result) {
    ByteStrings values = rows.strings(index);
    // Each row points to the next of its group.
    int[] nextRows = new int[groups.rowCount];
    int[] laterRows = new int[groups.count];
    Arrays.fill(laterRows, -1);
    for (int row = groups.rowCount - 1; row >= 0; row--) {
      nextRows[row] = laterRows[groups.groupOfRow[row]];
      laterRows[groups.groupOfRow[row]] = row;
    }
    List<byte[]> members = new ArrayList<>();
    for (int group = 0; group < groups.count; group++) {
      members.clear();
      for (int row = groups.firstRows[group]; row >= 0; row = nextRows[row]) {
        if (values.length(row) > 0) {
          members.add(values.get(row));
        }
      }
      result.strings(index).add(members.isEmpty() ? new byte[0] : combine(members));
    }
  }

  private byte[] combine(List<byte[]> members) {
    if (members.size() == 1) {
      return members.get(0);
    }
    try {
      return combiner.apply(members);
    } catch (RuntimeException e) {
      throw new InvalidInputException("The %s fails: %s".formatted(subject, e.getMessage()), e);
    }
  }

  private static byte[] decimal(List<byte[]> members, Column column, MetricRule rule) {
    BinaryOperator<BigDecimal> operation =
        switch (rule.aggregation()) {
          case MIN -> BigDecimal::min;
          case MAX -> BigDecimal::max;
          default -> BigDecimal::add;
        };
    BigDecimal result =
        members.stream()
            .map(bytes -> Decimals.decode(bytes, 0, column.scale()))
            .reduce(operation)
            .orElseThrow();
    return Decimals.encode(result, column.scale());
  }

  private static byte[] sketch(List<byte[]> members, MetricRule rule) {
    return switch (rule.aggregation()) {
      case THETA_SKETCH -> Sketches.unionTheta(members, rule.size(), rule.samplingProbability());
      case HLL -> Sketches.unionHll(members);
      case KLL -> Sketches.mergeKll(members, rule.size());
      default -> Sketches.addAveragePairs(members);
    };
  }
}
