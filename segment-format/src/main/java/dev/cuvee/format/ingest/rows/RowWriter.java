package dev.cuvee.format.ingest.rows;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.text.BadValueException;
import dev.cuvee.format.text.Excerpts;
import dev.cuvee.format.text.FieldLoader;
import dev.cuvee.format.text.TextOptions;
import dev.cuvee.format.text.TimeCheck;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Takes one file's cells and writes row groups. A reader calls {@link #bind} with the file's column
 * names, and then, for each row, {@link #set} for its cells and {@link #endRow}.
 */
public final class RowWriter {
  /** Measuring the vectors after every row would cost as much as filling them. */
  private static final int CHARS_BETWEEN_MEASURES = 1 << 16;

  private final InputFile file;
  private final TableConfig table;
  private final SegmentWriter segment;
  private final List<ColumnVector> vectors;
  private final FieldLoader[] loaders;
  private final ColumnMatcher matcher;
  private final List<String> notes = new ArrayList<>();

  private int cellsSet;
  private @Nullable String fault;
  private boolean faultRefusesFile;
  private int groupRows;
  private long unmeasuredChars;
  private boolean hasRows;
  private long skippedRows;
  private String firstSkip = "";

  /**
   * {@code vectors} are the segment's columns. They are empty now, and again once it is finished.
   */
  public RowWriter(
      InputFile file,
      TableConfig table,
      TextOptions options,
      List<ColumnVector> vectors,
      SegmentWriter segment) {
    this.file = file;
    this.table = table;
    this.vectors = vectors;
    this.segment = segment;
    Map<String, FieldSpec> fields = new HashMap<>();
    table.schema().fields().forEach(field -> fields.put(field.name(), field));
    TimeCheck timeCheck =
        TimeCheck.of(
            table.ingestion().rowTimeValueCheck(), table.ingestion().segmentTimeValueCheck());
    List<FieldLoader> fieldLoaders = new ArrayList<>();
    for (ColumnVector vector : vectors) {
      Column column = vector.column();
      FieldSpec field = Objects.requireNonNull(fields.get(column.name()));
      TimeCheck check = isTimeColumn(column.name()) ? timeCheck : timeCheck.forOtherColumns();
      fieldLoaders.add(new FieldLoader(field, vector, options, check));
    }
    this.loaders = fieldLoaders.toArray(FieldLoader[]::new);
    this.matcher = new ColumnMatcher(fieldLoaders.stream().map(FieldLoader::name).toList());
  }

  private boolean isTimeColumn(String name) {
    return name.equals(table.timeColumnName());
  }

  public ColumnMatcher matcher() {
    return matcher;
  }

  /**
   * Checks the file's column names, and returns each one's column or {@link ColumnMatcher#NONE}.
   */
  public int[] bind(List<String> names) {
    int[] columns = matcher.match(names);
    String[] nameOfColumn = new String[loaders.length];
    List<String> unknown = new ArrayList<>();
    for (int i = 0; i < columns.length; i++) {
      if (columns[i] == ColumnMatcher.NONE) {
        unknown.add(names.get(i));
      } else if (nameOfColumn[columns[i]] != null) {
        throw file.refusal(
            "the columns %s and %s would fill the same field; rename one"
                .formatted(Excerpts.of(nameOfColumn[columns[i]]), Excerpts.of(names.get(i))));
      } else {
        nameOfColumn[columns[i]] = names.get(i);
      }
    }
    for (int column = 0; column < loaders.length; column++) {
      String name = loaders[column].name();
      if (nameOfColumn[column] == null && (isTimeColumn(name) || loaders[column].isNeeded())) {
        throw file.refusal(
            "the %s column '%s' is missing; the file's columns are %s"
                .formatted(isTimeColumn(name) ? "time" : "notNull", name, Excerpts.of(names)));
      }
    }
    unknown.removeIf(String::isEmpty);
    note("left out columns that the schema lacks: ", unknown);
    note("the file has no values for ", matcher.missing(columns));
    return columns;
  }

  private void note(String start, List<String> names) {
    if (!names.isEmpty()) {
      notes.add(start + Excerpts.of(names));
    }
  }

  /** Gives a column of the current row its text, which is not empty. */
  public void set(int column, char[] text, int from, int to) {
    unmeasuredChars += to - from;
    try {
      cellsSet += loaders[column].add(text, from, to) ? 1 : 0;
    } catch (BadValueException e) {
      fail(column, Excerpts.of(new String(text, from, to - from)) + " ", e);
    }
  }

  /** Marks the current row as malformed. That explains any bad value in it, so it comes first. */
  public void reject(String cause) {
    fault = ": " + cause;
    faultRefusesFile = false;
  }

  private void fail(int column, String cell, BadValueException failure) {
    if (fault == null) {
      fault = ", column '" + loaders[column].name() + "': " + cell + failure.getMessage();
      faultRefusesFile = failure.refusesFile();
    }
  }

  /** Keeps the current row, skips it, or refuses the file. */
  public void endRow(long line) throws IOException {
    if (cellsSet < loaders.length && fault == null) {
      fillMissing();
    }
    if (fault == null) {
      groupRows++;
    } else {
      dropRow("line " + line + fault);
    }
    cellsSet = 0;
    unmeasuredChars += loaders.length;
    if (unmeasuredChars >= CHARS_BETWEEN_MEASURES || groupRows == SegmentWriter.ROW_GROUP_ROWS) {
      unmeasuredChars = 0;
      if (SegmentWriter.isFull(vectors)) {
        flush();
      }
    }
  }

  private void fillMissing() {
    for (int column = 0; column < loaders.length; column++) {
      if (vectors.get(column).rowCount() == groupRows) {
        try {
          loaders[column].addMissing();
        } catch (BadValueException e) {
          fail(column, "", e);
        }
      }
    }
  }

  private void dropRow(String placeAndCause) {
    if (!table.ingestion().continueOnError() || faultRefusesFile) {
      throw file.refusalAt(placeAndCause);
    }
    if (skippedRows++ == 0) {
      firstSkip = placeAndCause;
    }
    vectors.forEach(vector -> vector.truncate(groupRows));
    fault = null;
  }

  private void flush() throws IOException {
    if (groupRows > 0) {
      hasRows = true;
      segment.write(vectors);
    }
    vectors.forEach(ColumnVector::clear);
    groupRows = 0;
  }

  /** Writes the last rows, and says what did not get in. */
  public Omissions finish() throws IOException {
    flush();
    if (skippedRows > 0 && !hasRows) {
      throw file.refusal(
          "all of its " + skippedRows + " rows are bad; the first is on " + firstSkip);
    }
    if (skippedRows > 0) {
      notes.add(
          "skipped %d bad %s, the first on %s"
              .formatted(skippedRows, skippedRows == 1 ? "row" : "rows", firstSkip));
    }
    return new Omissions(skippedRows, List.copyOf(notes));
  }
}
