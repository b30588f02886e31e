package dev.cuvee.cli.table;

import com.google.common.collect.Iterables;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.ingest.rows.Partition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that overrule what is guessed of the columns, as a picocli mixin. */
final class ColumnOptions {
  @Option(names = "--time", paramLabel = "COLUMN", description = "The time column.")
  @Nullable String time;

  @Option(
      names = "--dimension",
      split = ",",
      paramLabel = "COLUMN",
      description = "Columns that a rollup groups by.")
  List<String> dimensions = new ArrayList<>();

  @Option(
      names = "--metric",
      split = ",",
      paramLabel = "COLUMN",
      description = "Columns that a rollup folds.")
  List<String> metrics = new ArrayList<>();

  @Option(
      names = "--type",
      paramLabel = "COLUMN=TYPE",
      description = "A column's type, such as STRING, LONG, DOUBLE or TIMESTAMP.")
  Map<String, DataType> types = new HashMap<>();

  @Option(
      names = "--epoch",
      paramLabel = "COLUMN=UNIT",
      description = "A column of counts since 1970, and their unit, such as SECONDS or DAYS.")
  Map<String, TimeUnit> epochs = new HashMap<>();

  @Option(
      names = "--omit",
      split = ",",
      paramLabel = "COLUMN",
      description = "Columns that the table does not keep, such as a row's id.")
  List<String> omitted = new ArrayList<>();

  /** The keys of the files' {@code key=value} folders. Rows are grouped by these, never summed. */
  final Set<String> folderKeys = new HashSet<>();

  /** Notes the folders' columns. In {@code month=03}, the zero only pads a number. */
  void addFolders(List<Partition> partitions) {
    partitions.forEach(partition -> folderKeys.addAll(partition.columns().keySet()));
    for (String key : folderKeys) {
      if (!key.equals(time)
          && partitions.stream()
              .allMatch(each -> !each.columns().containsKey(key) || each.isPartOfTime(key))) {
        types.putIfAbsent(key, DataType.LONG);
      }
    }
  }

  /** Whether a flag says that the column holds something other than times. */
  boolean deniesTimes(String name) {
    return dimensions.contains(name)
        || metrics.contains(name)
        || types.getOrDefault(name, DataType.TIMESTAMP) != DataType.TIMESTAMP;
  }

  /** Refuses a flag that names no column, or two that disagree. */
  void check(List<String> columns) {
    List<String> placed = new ArrayList<>(dimensions);
    placed.addAll(metrics);
    placed.addAll(omitted);
    if (time != null) {
      placed.add(time);
    }
    for (String name : Iterables.concat(placed, types.keySet(), epochs.keySet())) {
      if (!columns.contains(name)) {
        throw new InvalidInputException(
            "there is no column '%s'; the columns are %s".formatted(name, columns));
      }
      if (placed.indexOf(name) != placed.lastIndexOf(name)) {
        throw new InvalidInputException(
            "'%s' is named twice in --time, --dimension, --metric and --omit".formatted(name));
      }
    }
  }
}
