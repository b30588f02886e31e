package dev.cuvee.ingest.guess;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldRole;
import dev.cuvee.ingest.rows.HivePartition;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the user says of the columns, by their names in the files. It overrules the guesses.
 *
 * @param epochs the columns that hold counts since 1970, and the unit of each
 * @param extras its percentiles are of metrics, and its distinct counts of dimensions
 */
public record ColumnChoices(
    @Nullable String time,
    List<String> dimensions,
    List<String> metrics,
    Map<String, DataType> types,
    Map<String, TimeUnit> epochs,
    List<String> omitted,
    MergeChoices.Extras extras) {
  public ColumnChoices {
    dimensions = union(dimensions, extras.distinct());
    metrics = union(metrics, extras.percentiles());
  }

  private static List<String> union(List<String> first, List<String> second) {
    return Stream.concat(first.stream(), second.stream()).distinct().toList();
  }

  /**
   * What is known of one column before its cells are looked at.
   *
   * @param isFolderKey whether it comes from {@code key=value} folders. Rows are grouped by those,
   *     never summed.
   * @param isCounted whether a rollup keeps its distinct count
   */
  record Hints(
      @Nullable FieldRole role,
      @Nullable DataType type,
      @Nullable TimeUnit epochUnit,
      boolean isFolderKey,
      boolean isCounted) {
    boolean mayBeTime() {
      return (role == null || role == FieldRole.DATE_TIME) && (type == null || declaresTimes());
    }

    boolean declaresTimes() {
      return type == DataType.TIMESTAMP || type == DataType.DATE;
    }
  }

  Hints hintsFor(String name, List<HivePartition> partitions) {
    List<HivePartition> withKey =
        partitions.stream().filter(each -> each.columns().containsKey(name)).toList();
    // In month=03, the zero only pads a number.
    boolean isPartOfTime =
        !withKey.isEmpty()
            && !name.equals(time)
            && withKey.stream().allMatch(each -> each.isPartOfTime(name));
    return new Hints(
        roleOf(name),
        types.getOrDefault(name, isPartOfTime ? DataType.LONG : null),
        epochs.get(name),
        !withKey.isEmpty(),
        extras.distinct().contains(name));
  }

  /** A struct is taken apart unless it is named itself, and a JSON object if a field of it is. */
  boolean takesApart(String record, boolean isStruct) {
    List<String> named =
        ImmutableList.copyOf(Iterables.concat(placed(), types.keySet(), epochs.keySet()));
    return !named.contains(record)
        && (isStruct || named.stream().anyMatch(name -> name.startsWith(record + ".")));
  }

  private List<String> placed() {
    return Stream.of(
            dimensions.stream(), metrics.stream(), omitted.stream(), Stream.ofNullable(time))
        .flatMap(names -> names)
        .toList();
  }

  private @Nullable FieldRole roleOf(String name) {
    if (name.equals(time)) {
      return FieldRole.DATE_TIME;
    }
    return metrics.contains(name)
        ? FieldRole.METRIC
        : dimensions.contains(name) ? FieldRole.DIMENSION : null;
  }

  /** Refuses a choice that names no column, or two that disagree. */
  void check(List<String> columns) {
    List<String> placed = placed();
    for (String name : Iterables.concat(placed, types.keySet(), epochs.keySet())) {
      if (!columns.contains(name)) {
        throw new InvalidInputException(
            "there is no column '%s'; the columns are %s".formatted(name, columns));
      }
      if (placed.indexOf(name) != placed.lastIndexOf(name)) {
        throw new InvalidInputException(
            "'%s' is named twice, and can be only one of these: the --time, a --dimension (as --distinct makes it), a --metric (as --percentiles makes it), or left out by --omit"
                .formatted(name));
      }
    }
  }
}
