package dev.cuvee.ingest.rows;

import com.google.common.base.Strings;
import com.google.common.primitives.Ints;
import dev.cuvee.format.text.Excerpts;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Matches a file's column names to a schema's. Letter case, and spaces, hyphens and underscores
 * between words, do not count: {@code Match Time} fills {@code matchTime}. An exact name wins.
 */
public final class ColumnMatcher {
  /** What a name matches if the schema lacks it. */
  public static final int NONE = -1;

  private static final Pattern WORD_GAP = Pattern.compile("(?<=[^\\s_-])[\\s_-]+(?=[^\\s_-])");

  private static final Pattern NOT_IN_FIELDS =
      Pattern.compile(" *(\\(\\$\\)|\\[\\$]|\\$(?!(?<=\\S\\$)(rows|count|sum|time)$)|\\p{Cc})+ *");

  private final List<String> columns;
  private final Map<String, Integer> byName = new HashMap<>();
  private final NavigableMap<String, Integer> byLooseName = new TreeMap<>();

  public ColumnMatcher(List<String> columns) {
    this.columns = List.copyOf(columns);
    for (int column = 0; column < columns.size(); column++) {
      byName.put(columns.get(column), column);
      byLooseName.merge(loose(columns.get(column)), column, (first, second) -> NONE);
    }
  }

  /** The schema's names, in the order of their column numbers. */
  public List<String> columns() {
    return columns;
  }

  /** For each name, its column or {@link #NONE}. Two equally good names get the same column. */
  public int[] match(List<String> names) {
    int[] matches = names.stream().mapToInt(n -> byName.getOrDefault(n.strip(), NONE)).toArray();
    Set<Integer> namedExactly = Set.copyOf(Ints.asList(matches));
    for (int i = 0; i < matches.length; i++) {
      if (matches[i] == NONE) {
        int column = byLooseName.getOrDefault(loose(names.get(i)), NONE);
        matches[i] = namedExactly.contains(column) ? NONE : column;
      }
    }
    return matches;
  }

  public boolean has(String name) {
    return match(List.of(name))[0] != NONE;
  }

  /** Whether some column is a field of this record, as {@code geo.city} is of {@code geo}. */
  boolean hasFieldsOf(String name) {
    String prefix = loose(name) + ".";
    return Strings.nullToEmpty(byLooseName.ceilingKey(prefix)).startsWith(prefix);
  }

  /** How many of the schema's columns these names fill. */
  public int countMatches(List<String> names) {
    return (int) Arrays.stream(match(names)).filter(column -> column != NONE).distinct().count();
  }

  /** The message for two names that match one column. */
  public static String clash(String first, String second) {
    return "the columns %s and %s would fill the same field; rename one"
        .formatted(Excerpts.of(first), Excerpts.of(second));
  }

  /**
   * The name of the field for a file's column. A field's name cannot hold a line break or a '$', so
   * {@code Cost ($)} fills {@code Cost}. The '$' of a segment's helper column stays.
   */
  public static String fieldName(String name) {
    String plain = NOT_IN_FIELDS.matcher(name).replaceAll(" ").strip();
    return plain.isEmpty() ? name.replace("$", "dollars") : plain;
  }

  private static String loose(String name) {
    String plain = Normalizer.normalize(fieldName(name), Normalizer.Form.NFKC).strip();
    return WORD_GAP.matcher(plain).replaceAll("").toLowerCase(Locale.ROOT);
  }
}
