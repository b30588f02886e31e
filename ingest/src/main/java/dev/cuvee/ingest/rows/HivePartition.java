package dev.cuvee.ingest.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The {@code key=value} folders in a file's path, as Hive, Spark and Arrow write them. Each is a
 * column with one value for all of the file's rows.
 *
 * @param columns the values by key, outermost first; a null value is empty
 */
public record HivePartition(Map<String, String> columns) {
  public static final HivePartition NONE = new HivePartition(Map.of());

  /** The column that joins a time which is split over several folders. */
  public static final String TIME = "folderTime";

  private static final String HIVE_NULL = "__HIVE_DEFAULT_PARTITION__";
  private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})++");
  private static final Pattern DATE = Pattern.compile("(\\d{4})(-?)(\\d\\d)\\2(\\d\\d)");
  private static final List<String> UNITS = List.of("year", "month", "day", "hour", "minute");
  private static final List<Integer> START_OF_UNIT = List.of(0, 1, 1, 0, 0);

  /** Reads a path whose last step is the file's name. Of two equal keys, the inner one counts. */
  public static HivePartition of(String path) {
    Map<String, String> columns = new LinkedHashMap<>();
    String folders = path.substring(0, path.lastIndexOf('/') + 1);
    for (String folder : Splitter.on('/').split(folders)) {
      int sign = folder.indexOf('=');
      if (sign > 0) {
        String value = folder.substring(sign + 1);
        columns.put(
            unescape(folder.substring(0, sign)), value.equals(HIVE_NULL) ? "" : unescape(value));
      }
    }
    return new HivePartition(Collections.unmodifiableMap(columns));
  }

  /** Decodes {@code %XX}. A plus and a stray percent sign stand for themselves. */
  public static String unescape(String text) {
    return ESCAPES
        .matcher(text)
        .replaceAll(
            run -> {
              byte[] bytes = HexFormat.of().withPrefix("%").parseHex(run.group());
              return Matcher.quoteReplacement(new String(bytes, UTF_8));
            });
  }

  public boolean isEmpty() {
    return columns.isEmpty();
  }

  /**
   * The time that several folders spell together, as text. {@code year=2024/month=3} gives
   * "2024-03-01 00:00", and {@code dt=2024-03-01/hour=7} gives "2024-03-01 07:00".
   */
  public Optional<String> time() {
    List<Integer> parts = new ArrayList<>();
    if (number("year").isEmpty() && number("hour").isPresent()) {
      columns.values().stream()
          .map(DATE::matcher)
          .filter(Matcher::matches)
          .reduce((outer, inner) -> inner)
          .ifPresent(
              date -> List.of(1, 3, 4).forEach(g -> parts.add(Integer.valueOf(date.group(g)))));
    }
    while (parts.size() < UNITS.size() && number(UNITS.get(parts.size())).isPresent()) {
      parts.add(number(UNITS.get(parts.size())).orElseThrow());
    }
    if (parts.isEmpty()) {
      return Optional.empty();
    }
    parts.addAll(START_OF_UNIT.subList(parts.size(), UNITS.size()));
    return Optional.of(String.format(Locale.ROOT, "%04d-%02d-%02d %02d:%02d", parts.toArray()));
  }

  /** Whether the key names a unit of time, such as the month, and its value is a number of it. */
  public boolean isPartOfTime(String key) {
    String unit = key.toLowerCase(Locale.ROOT);
    return UNITS.contains(unit) && number(unit).isPresent();
  }

  private Optional<Integer> number(String key) {
    return columns.entrySet().stream()
        .filter(column -> column.getKey().equalsIgnoreCase(key))
        .map(Map.Entry::getValue)
        .filter(value -> value.matches(key.equals("year") ? "\\d{4}" : "\\d{1,2}"))
        .map(Integer::valueOf)
        .findFirst();
  }
}
