package dev.cuvee.broker.view;

import static dev.cuvee.broker.syntax.SqlText.identifier;
import static dev.cuvee.broker.syntax.SqlText.literal;

import com.google.common.base.Ascii;
import dev.cuvee.broker.syntax.SqlText;
import dev.cuvee.format.segment.HelperColumn;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table as one query sees it.
 *
 * @param columns in the order of {@code *}
 * @param helpers shown after the columns, if the view's name ends in {@link #STORED}
 * @param rollups null unless the table keeps answers
 */
public record TableView(
    String name,
    List<Column> columns,
    @Nullable TableTime time,
    List<SegmentFile> segments,
    List<Helper> helpers,
    @Nullable Rollups rollups) {
  /** Ends the name under which a table shows its stored rows, with no rules. */
  public static final String STORED = "$stored";

  /** What a rollup makes of a column, where an aggregate has to know. */
  public enum Meaning {
    PLAIN,
    /** The number of loaded rows. A row that was never rolled up and has no count counts as 1. */
    ROW_COUNT,
    AVERAGE,
    FIRST_OR_LAST
  }

  /**
   * A visible column.
   *
   * @param stored its name in the files
   * @param type its DuckDB type, to which a file's narrower one is widened
   * @param whenMissing the SQL for its value in a file that lacks it
   */
  public record Column(
      String name, String stored, String type, String whenMissing, Meaning meaning) {
    public Column(String name, String type, String whenMissing) {
      this(name, name, type, whenMissing, Meaning.PLAIN);
    }
  }

  /** A segment's name, and its file's name in the folder that DuckDB may read. */
  public record SegmentFile(String segment, String file, boolean rolledUp) {
    public SegmentFile(String segment, String file) {
      this(segment, file, false);
    }
  }

  public TableView(
      String name, List<Column> columns, @Nullable TableTime time, List<SegmentFile> segments) {
    this(name, columns, time, segments, List.of(), null);
  }

  public static TableView named(String name, List<TableView> views) {
    return views.stream()
        .filter(view -> view.name.equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow();
  }

  public static boolean showsStoredRows(String name) {
    return Ascii.toLowerCase(name).endsWith(STORED);
  }

  public boolean hasHelper(String helper) {
    return helpers.stream().anyMatch(each -> each.name().equals(helper));
  }

  /**
   * The same rows with these helpers, under a name that no table of the user's query has. The row
   * count is always among them, since the others' values may depend on it.
   */
  public TableView withHelpers(Set<String> names) {
    List<Helper> chosen =
        helpers.stream()
            .filter(
                helper ->
                    names.contains(helper.name())
                        || helper.name().equals(HelperColumn.TABLE_ROWS.name()))
            .toList();
    return new TableView(name + "$" + STORED, columns, time, segments, chosen, rollups);
  }

  /** The view of only these segments, without helpers. */
  public TableView only(List<Integer> positions) {
    return new TableView(name, columns, time, positions.stream().map(segments::get).toList());
  }

  /** The SELECT that gives the view's rows. */
  public String select(Path folder, ExtraColumns extra) {
    List<Helper> shown = showsStoredRows(name) ? helpers : List.of();
    List<Column> read = new ArrayList<>(columns);
    read.addAll(extra.helpers(this));
    List<String> items =
        new ArrayList<>(read.stream().map(column -> identifier(column.name())).toList());
    for (Helper helper : shown) {
      if (helper.isStored()) {
        read.add(new Column(helper.name(), helper.type(), "NULL"));
      }
      items.add(valueOf(helper) + " AS " + identifier(helper.name()));
    }
    if (extra.segmentName()) {
      items.add(
          ofEachFile(position -> segments.get(position).segment(), "VARCHAR")
              + " AS "
              + identifier(SqlText.SEGMENT_NAME));
    }
    return "SELECT %s FROM (%s)".formatted(String.join(", ", items), scan(folder, read));
  }

  /** A helper is null in the files that have lost it. */
  private String valueOf(Helper helper) {
    String value =
        helper.isStored()
            ? "coalesce(%s, %s)".formatted(identifier(helper.name()), helper.whenNull())
            : helper.whenNull();
    Set<Integer> lacking = new HashSet<>();
    if (rollups != null) {
      rollups.tiers().stream()
          .filter(tier -> tier.lost().contains(helper.name()))
          .forEach(tier -> lacking.addAll(tier.segments()));
    }
    return lacking.isEmpty()
        ? value
        : "if(%s, NULL, %s)".formatted(ofEachFile(lacking::contains, "BOOLEAN"), value);
  }

  /**
   * The files' columns are read as c0, c1 and so on, so that none can hide DuckDB's {@code
   * file_index}.
   */
  private String scan(Path folder, List<Column> read) {
    StringJoiner schema = new StringJoiner(", ");
    StringJoiner items = new StringJoiner(", ");
    for (int index = 0; index < read.size(); index++) {
      Column column = read.get(index);
      schema.add(
          "%s: {name: 'c%s', type: %s, default_value: CAST(%s AS VARCHAR)}"
              .formatted(
                  literal(column.stored()), index, literal(column.type()), column.whenMissing()));
      String value = segments.isEmpty() ? "NULL::" + column.type() : "c" + index;
      if (column.meaning() == Meaning.ROW_COUNT) {
        // Rows that were rolled up without a count have lost it, so there it stays null.
        value =
            "coalesce(%s, if(%s, NULL, 1))"
                .formatted(
                    value, ofEachFile(position -> segments.get(position).rolledUp(), "BOOLEAN"));
      }
      items.add(value + " AS " + identifier(column.name()));
    }
    String files = list(position -> folder.resolve(segments.get(position).file()));
    return "SELECT %s, \"$file\" FROM (%s)"
        .formatted(
            items,
            segments.isEmpty()
                ? "SELECT 0 AS \"$file\" WHERE false"
                : "SELECT *, file_index::BIGINT + 1 AS \"$file\" FROM read_parquet(%s, hive_partitioning = false, schema = MAP {%s})"
                    .formatted(files, schema));
  }

  /** The SQL for a value that depends on the row's file. */
  private String ofEachFile(IntFunction<Object> value, String type) {
    return segments.isEmpty()
        ? "NULL::" + type
        : "(%s::%s[])[\"$file\"]".formatted(list(value), type);
  }

  /** A text for each file. One long string parses far faster than a list of many. */
  private String list(IntFunction<Object> value) {
    String lines =
        IntStream.range(0, segments.size())
            .mapToObj(value)
            .map(Object::toString)
            .collect(Collectors.joining("\n"));
    return "string_split(" + literal(lines) + ", chr(10))";
  }
}
