package dev.cuvee.cli.table;

import dev.cuvee.ingest.guess.MergeChoices;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that shape a new table's merge levels, as a picocli mixin. */
final class MergeOptions {
  @Option(
      names = "--bucket",
      split = ",",
      paramLabel = "PERIOD",
      description = "A merge level for each. Default: 1d,P1M, or P1M,P1Y for sparse rows.")
  List<String> buckets = new ArrayList<>();

  @Option(
      names = "--buffer",
      paramLabel = "PERIOD",
      description = "How long after its end a bucket is left alone. Default: 0d.")
  String buffer = "0d";

  @Option(
      names = "--rollup",
      paramLabel = "PERIOD",
      description =
          "Round times down to this, and fold rows with equal dimensions. Detail is lost.")
  @Nullable String rollup;

  @Option(
      names = "--aggregate",
      paramLabel = "METRIC=HOW",
      description =
          "With --rollup: sum, min, max, avg, count or lastWithTime. Default: sum, or what the name suggests, such as avg for a temperature or a price.")
  Map<String, String> aggregations = new LinkedHashMap<>();

  MergeChoices choices() {
    return new MergeChoices(buckets, buffer, rollup, aggregations);
  }

  String effect() {
    return rollup == null
        ? "Merges keep every row. A table made with --rollup PERIOD would fold them."
        : "Merges fold rows to one for each %s and set of dimensions. Check each aggregationType above; --aggregate METRIC=HOW chooses another."
            .formatted(rollup);
  }
}
