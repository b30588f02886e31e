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
      paramLabel = "PERIOD[@AGE],...",
      description =
          "Round times down to this, and fold rows with equal dimensions. 5m@7d,1h@90d does so by age. A query gets the loaded rows' answer, or is refused.")
  @Nullable String rollup;

  @Option(
      names = "--keep",
      paramLabel = "AGE",
      description = "Delete rows that are older than this, such as 90d or 2y. Default: never.")
  @Nullable String keep;

  @Option(
      names = "--percentiles",
      split = ",",
      paramLabel = "COLUMN",
      description = "With --rollup: metrics whose percentiles are kept, within 1%%.")
  List<String> percentiles = new ArrayList<>();

  @Option(
      names = "--distinct",
      split = ",",
      paramLabel = "COLUMN",
      description =
          "With --rollup: columns that are rolled away, but for a distinct count within 2%%.")
  List<String> distinct = new ArrayList<>();

  @Option(
      names = "--aggregate",
      paramLabel = "METRIC=HOW",
      description =
          "With --rollup: first or last keeps that value too. sum (the default), min, max, avg or count is what the stored column holds.")
  Map<String, String> aggregations = new LinkedHashMap<>();

  MergeChoices choices() {
    return MergeChoices.parse(
        buckets,
        buffer,
        rollup,
        keep,
        new MergeChoices.Extras(aggregations, percentiles, distinct));
  }
}
