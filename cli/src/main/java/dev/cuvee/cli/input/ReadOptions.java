package dev.cuvee.cli.input;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.text.TextOptions;
import dev.cuvee.ingest.SegmentBuilder;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say how to read files, as a picocli mixin. */
public final class ReadOptions {
  @Option(
      names = "--format",
      paramLabel = "NAME",
      description = "csv, json, avro or parquet. Default: what each file holds.")
  String format = "auto";

  @Option(
      names = "--time-pattern",
      paramLabel = "PATTERN",
      description = "How dates are spelt, such as 'dd/MM/yyyy HH:mm'.")
  @Nullable String timePattern;

  @Option(names = "--decimal-separator", paramLabel = "CHAR", description = "'.' or ','.")
  @Nullable String decimalSeparator;

  @Option(
      names = "--truncate-times",
      description = "Cut times to microseconds, rather than refuse finer ones.")
  boolean truncatesTimes;

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description = "Another reader setting, such as nullStringValue=N/A.")
  Map<String, String> others = new HashMap<>();

  public String format() {
    return format;
  }

  public Map<String, String> settings() {
    Map<String, String> settings = new TreeMap<>(others);
    if (timePattern != null) {
      settings.put("timePattern", timePattern);
    }
    if (decimalSeparator != null) {
      settings.put("decimalSeparator", decimalSeparator);
    }
    if (truncatesTimes) {
      settings.put(TextOptions.TRUNCATE_TIMES, "true");
    }
    return settings;
  }

  /** A flag wins over what the table's config has stored. */
  public SegmentBuilder builder(TableConfig table) {
    return new SegmentBuilder(table, format, settings());
  }

  /** The same refusal, with the flag in the place of a setting that it names. */
  public static InvalidInputException inFlags(InvalidInputException refusal) {
    return new InvalidInputException(
        String.valueOf(refusal.getMessage())
            .replace("reader setting timePattern", "--time-pattern")
            .replace("the timePattern setting", "--time-pattern")
            .replace("the truncateTimes setting", "--truncate-times")
            .replace("the decimalSeparator setting", "--decimal-separator")
            .replace("the nullStringValue setting", "--set nullStringValue=TEXT"),
        refusal);
  }
}
