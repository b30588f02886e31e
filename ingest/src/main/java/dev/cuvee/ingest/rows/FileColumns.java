package dev.cuvee.ingest.rows;

import dev.cuvee.format.segment.HelperColumn;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.text.Excerpts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Which of a table's fields, and of the columns that its transforms read, one file has. */
final class FileColumns {
  private final InputFile file;
  private final TableConfig table;
  private final FieldLoader[] loaders;
  private final ColumnMatcher matcher;
  private final ColumnMatcher omitted;
  private final Set<String> names = new LinkedHashSet<>();
  private final List<String> unknown = new ArrayList<>();
  private final boolean[] present;

  FileColumns(InputFile file, TableConfig table, FieldLoader[] loaders) {
    this.file = file;
    this.table = table;
    this.loaders = loaders;
    this.matcher = new ColumnMatcher(table.ingestion().transforms().columns());
    this.omitted = new ColumnMatcher(table.ingestion().omittedColumns());
    this.present = new boolean[matcher.columns().size()];
  }

  ColumnMatcher matcher() {
    return matcher;
  }

  int[] bind(List<String> fileNames) {
    if (fileNames.size() > LoadLimits.COLUMNS) {
      throw file.refusal("the file is over the limit of " + LoadLimits.COLUMNS + " columns");
    }
    int[] columns = matcher.match(fileNames);
    Map<Integer, String> nameOfColumn = new HashMap<>();
    for (int i = 0; i < columns.length; i++) {
      String other = nameOfColumn.put(columns[i], fileNames.get(i));
      if (other != null && columns[i] != ColumnMatcher.NONE) {
        throw file.refusal(ColumnMatcher.clash(other, fileNames.get(i)));
      }
      add(fileNames.get(i), columns[i]);
    }
    check();
    return columns;
  }

  int bindKey(String key) {
    int column = matcher.match(List.of(key))[0];
    add(key, column);
    return column;
  }

  void absorb(FileColumns later) {
    later.unknown.stream().filter(name -> !names.contains(name)).forEach(unknown::add);
    names.addAll(later.names);
    for (int column = 0; column < present.length; column++) {
      present[column] |= later.present[column];
    }
  }

  private void add(String name, int column) {
    boolean isNew = names.add(name);
    if (column != ColumnMatcher.NONE) {
      present[column] = true;
    } else if (isNew && !name.isEmpty() && !isOmitted(name)) {
      refuseIfHelper(name);
      unknown.add(name);
    }
  }

  /** An omitted struct takes its fields with it. */
  private boolean isOmitted(String name) {
    return omitted.has(name)
        || omitted.columns().stream().anyMatch(struct -> name.startsWith(struct + "."));
  }

  /**
   * A helper column shows that the file is a merged segment, which another program has converted.
   */
  private void refuseIfHelper(String name) {
    if (name.equals(HelperColumn.TABLE_ROWS.name())
        || (HelperColumn.of(name).isPresent()
            && table.segmentSchema().metrics().contains(HelperColumn.ownerOf(name)))) {
      throw file.refusal(
          "the column '%s' holds the weights or times of rolled-up rows, which loading would lose; load the files that this one was made from"
              .formatted(name));
    }
  }

  /** Refuses a file that lacks what the table needs, and returns notes on the other differences. */
  List<String> check() {
    if (names.isEmpty()) {
      return List.of();
    }
    String found = "; the file's columns are " + Excerpts.of(List.copyOf(names));
    List<String> missing = new ArrayList<>();
    boolean sharesAny = false;
    for (int column = 0; column < present.length; column++) {
      String name = matcher.columns().get(column);
      sharesAny |= present[column];
      if (present[column] || table.ingestion().transforms().fills(column)) {
        continue;
      }
      boolean isTime = name.equals(table.timeColumnName());
      if (isTime || (column < loaders.length && loaders[column].isRequired())) {
        throw file.refusal(
            "the %s column '%s' is missing%s".formatted(isTime ? "time" : "notNull", name, found));
      }
      missing.add(name);
    }
    if (!sharesAny) {
      throw file.refusal(
          "the file has none of the table's columns ("
              + Excerpts.of(matcher.columns())
              + ")"
              + found);
    }
    if (!unknown.isEmpty() && table.ingestion().refuseUnknownColumns()) {
      throw file.refusal(
          "the table has no column %s; add it to the schema, or to leave it out, list it in the table's ingestionConfig.omittedColumns"
              .formatted(Excerpts.of(unknown)));
    }
    List<String> notes = new ArrayList<>();
    if (!unknown.isEmpty()) {
      notes.add("left out columns that the schema lacks: " + Excerpts.of(unknown));
    }
    if (!missing.isEmpty()) {
      notes.add("the file has no values for " + Excerpts.of(missing));
    }
    return notes;
  }
}
