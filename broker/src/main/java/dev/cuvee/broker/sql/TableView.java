package dev.cuvee.broker.sql;

import static dev.cuvee.broker.sql.SqlText.identifier;
import static dev.cuvee.broker.sql.SqlText.literal;

import dev.cuvee.format.time.TimeFormat;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * A table as one query sees it.
 *
 * @param columns in the order of {@code *}; other columns of the files do not show
 */
public record TableView(
    String name, List<Column> columns, @Nullable Time time, List<SegmentFile> segments) {

  /** What a rollup makes of a column, where an aggregate has to know. */
  public enum Meaning {
    PLAIN,
    /** The number of loaded rows. A row that was never rolled up and has no count counts as 1. */
    ROW_COUNT,
    AVERAGE,
    FIRST_OR_LAST
  }

  /** The time column, with its DuckDB type. */
  public record Time(String column, String type, TimeFormat format) {
    /** The SQL for a stored time in epoch milliseconds. */
    String millis(String stored) {
      if (type.equals("TIMESTAMPTZ") && format.isEpochMillis()) {
        return "epoch_ms(" + stored + ")";
      }
      if (type.equals("BIGINT") && format.isEpochMillis()) {
        return stored;
      }
      String whole =
          switch (type) {
            case "FLOAT", "DOUBLE" -> "trunc(" + stored + ")::BIGINT";
            case "TIMESTAMPTZ" -> "epoch_ms(" + stored + ")";
            default -> stored;
          };
      return "%s(%s::VARCHAR, %s)"
          .formatted(JavaFunctions.MILLIS, whole, literal(format.toString()));
    }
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

  static TableView named(String name, List<TableView> views) {
    return views.stream()
        .filter(view -> view.name.equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow();
  }

  /** The statement that creates the view, for one connection. */
  String definition(Path folder, ExtraColumns needs) {
    List<Column> all = new ArrayList<>(columns);
    all.addAll(needs.helpers(this));
    List<String> names = new ArrayList<>();
    List<String> values = new ArrayList<>();
    for (int index = 0; index < all.size(); index++) {
      names.add(identifier(all.get(index).name()));
      values.add(
          segments.isEmpty()
              ? "NULL::" + all.get(index).type()
              : value("c" + index, all.get(index)));
    }
    if (needs.segmentName()) {
      names.add(identifier(SqlText.SEGMENT_NAME));
      String segmentNames = list(segments.stream().map(SegmentFile::segment).toList());
      values.add(segments.isEmpty() ? "''" : segmentNames + "[file_index::BIGINT + 1]");
    }
    return "CREATE TEMP VIEW %s (%s) AS SELECT %s %s"
        .formatted(
            identifier(name),
            String.join(", ", names),
            String.join(", ", values),
            segments.isEmpty() ? "WHERE false" : "FROM " + scan(folder, all));
  }

  /** Rows that were rolled up without a count have lost it, so there it stays null. */
  private String value(String stored, Column column) {
    if (column.meaning() != Meaning.ROW_COUNT) {
      return stored;
    }
    String ones = list(segments.stream().map(file -> file.rolledUp() ? "0" : "1").toList());
    return "coalesce(%s, nullif((%s::INTEGER[])[file_index::BIGINT + 1], 0))"
        .formatted(stored, ones);
  }

  /** Calls the columns c0, c1 and so on, so that none can hide DuckDB's {@code file_index}. */
  private String scan(Path folder, List<Column> all) {
    StringJoiner schema = new StringJoiner(", ");
    for (int index = 0; index < all.size(); index++) {
      Column column = all.get(index);
      schema.add(
          "%s: {name: 'c%s', type: %s, default_value: CAST(%s AS VARCHAR)}"
              .formatted(
                  literal(column.stored()), index, literal(column.type()), column.whenMissing()));
    }
    String files = list(segments.stream().map(s -> folder.resolve(s.file()).toString()).toList());
    return "read_parquet(%s, hive_partitioning = false, schema = MAP {%s})"
        .formatted(files, schema);
  }

  /** One long string parses far faster than a list of many. */
  private static String list(List<String> items) {
    return "string_split(" + literal(String.join("\n", items)) + ", chr(10))";
  }
}
