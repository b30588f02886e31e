package dev.cuvee.ingest.rows;

import com.google.common.collect.Maps;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.limits.Limit;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.text.BadValueException;
import dev.cuvee.format.text.Excerpts;
import dev.cuvee.format.text.TextOptions;
import dev.cuvee.format.text.TimeCheck;
import dev.cuvee.format.text.Values;
import dev.cuvee.format.transform.Transforms;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Takes one file's cells, applies the table's transforms and filter, and writes row groups. */
public final class RowWriter implements RowSink {
  /** Why a row is bad. The text follows the row's place in a message. */
  private record Fault(Kind kind, String text) {
    enum Kind {
      BAD_VALUE,
      /** The reader could not split the row into cells, so its values mean nothing. */
      MALFORMED_ROW,
      /** A value that refuses the whole file, even under {@code continueOnError}. */
      BAD_FILE
    }
  }

  private final InputFile file;
  private final TableConfig table;
  private final RowGroups groups;
  private final FieldLoader[] loaders;
  private final BatchLoader batches;
  private final boolean[] refusesZeros;
  private final FileColumns columns;
  private final Transforms transforms;
  private final @Nullable String nullText;
  private final RowFormulas formulas;

  private final Limit cellChars;

  /** The size of the default values, which any row may add to the vectors. */
  private final long charsPerRow;

  private int cellsSet;
  private @Nullable Fault fault;
  private long filteredRows;
  private long skippedRows;
  private String firstSkipped = "";

  /** {@code vectors} are the segment's columns. They must be empty, and are left empty. */
  public RowWriter(
      InputFile file,
      TableConfig table,
      TextOptions options,
      List<ColumnVector> vectors,
      SegmentWriter segment,
      LoadLimits limits) {
    this.file = file;
    this.table = table;
    this.groups = new RowGroups(vectors, segment, limits);

    this.cellChars = limits.row().cellChars();
    this.charsPerRow =
        table.schema().fields().stream()
            .mapToLong(field -> Values.size(field.defaultNullValue()))
            .sum();
    this.loaders = new FieldLoader[table.schema().fields().size()];
    this.refusesZeros = new boolean[loaders.length];
    Map<String, ColumnVector> byName = Maps.uniqueIndex(vectors, vector -> vector.column().name());
    TimeCheck timeCheck = table.ingestion().timeCheck();
    this.nullText = options.nullText();
    List<ColumnLoader> byColumn = new ArrayList<>();
    for (int column = 0; column < loaders.length; column++) {
      FieldSpec field = table.schema().fields().get(column);
      ColumnVector vector = Objects.requireNonNull(byName.get(field.name()));
      boolean isTime = field.name().equals(table.timeColumnName());
      loaders[column] =
          new FieldLoader(field, vector, options, isTime ? timeCheck : timeCheck.forOtherColumns());
      refusesZeros[column] = table.ingestion().refuseLeadingZeros().contains(field.name());
      int number = column;
      byColumn.add(
          new ColumnLoader(
              loaders[column],
              vector,
              value -> !value.equals(nullText) && addValue(number, value),
              loaders[column].keepsText() && nullText == null && !refusesZeros[column]));
    }
    this.transforms = table.ingestion().transforms();
    this.formulas = new RowFormulas(transforms, loaders, options, limits.row());
    this.batches = new BatchLoader(byColumn, formulas, nullText, groups, charsPerRow);
    this.columns = new FileColumns(file, table, loaders);
  }

  @Override
  public ColumnMatcher matcher() {
    return columns.matcher();
  }

  @Override
  public int[] bind(List<String> names) {
    return columns.bind(names);
  }

  @Override
  public int bindKey(String key) {
    return columns.bindKey(key);
  }

  @Override
  public void set(int column, char[] text, int from, int to) {
    groups.grewBy(to - from);
    if (column >= loaders.length) {
      formulas.setUnstored(column, new String(text, from, to - from));
      return;
    }
    formulas.built.addNestedValues(loaders[column].listLength(text, from, to));
    try {
      if (refusesZeros[column]) {
        FieldLoader.refuseLeadingZero(text, from, to);
      }
      cellsSet += loaders[column].add(text, from, to) ? 1 : 0;
    } catch (BadValueException e) {
      noteBadValue(column, new String(text, from, to - from), e);
    }
  }

  @Override
  public void setNumeral(int column, char[] text, int from, int to) {
    if (column >= loaders.length) {
      formulas.setUnstored(column, Values.numeral(new String(text, from, to - from)));
      return;
    }
    try {
      cellsSet += loaders[column].addNumeral(text, from, to) ? 1 : 0;
    } catch (BadValueException e) {
      noteBadValue(column, new String(text, from, to - from), e);
    }
  }

  @Override
  public void setText(int column, char[] text, int from, int to) {
    if (from < to && nullText == null && column < loaders.length && !loaders[column].isList()) {
      set(column, text, from, to);
    } else {
      setValue(column, new String(text, from, to - from));
    }
  }

  @Override
  public void setValue(int column, Object value) {
    if (value.equals(nullText)) {
      return;
    }
    if (column >= loaders.length) {
      formulas.setUnstored(column, value);
      return;
    }
    try {
      cellsSet += addValue(column, value) ? 1 : 0;
    } catch (BadValueException e) {
      noteBadValue(column, value, e);
    }
  }

  private boolean addValue(int column, Object value) {
    countSize(value);
    if (refusesZeros[column] && value instanceof String text) {
      FieldLoader.refuseLeadingZero(text.toCharArray(), 0, text.length());
    }
    return loaders[column].addValue(value);
  }

  @Override
  public void addBatch(Batch batch) throws IOException {
    batch.giveRows(batches.add(batch), this);
  }

  /** A list of empty texts takes room too, so each element counts towards the row group. */
  private void countSize(Object value) {
    long size = Values.size(value);
    cellChars.check(size);
    groups.grewBy(value instanceof List<?> list ? size + list.size() : size);
  }

  @Override
  public void reject(String cause) {
    fault = new Fault(Fault.Kind.MALFORMED_ROW, ": " + cause);
  }

  private boolean isMalformed() {
    return fault != null && fault.kind() == Fault.Kind.MALFORMED_ROW;
  }

  private void noteBadValue(int column, @Nullable Object value, BadValueException failure) {
    formulas.setUnstored(column, value);
    if (fault == null) {
      String cell = value == null ? "" : Excerpts.of(Values.text(value)) + " ";
      String text =
          ", column '" + transforms.columns().get(column) + "': " + cell + failure.getMessage();
      fault = new Fault(failure.refusesFile() ? Fault.Kind.BAD_FILE : Fault.Kind.BAD_VALUE, text);
    }
  }

  @Override
  public void endRow(long line, long record) throws IOException {
    boolean isDropped = !transforms.isEmpty() && !isMalformed() && transformAndFilter();
    groups.grewBy(charsPerRow + formulas.endRow());
    if (isDropped) {
      filteredRows++;
      groups.discardRow();
    } else {
      keepOrSkip(line, record);
    }
    cellsSet = 0;
    fault = null;
    groups.writeIfFull();
  }

  private void keepOrSkip(long line, long record) {
    if (cellsSet < loaders.length && fault == null) {
      fillMissing();
    }
    if (fault == null) {
      groups.keepRow();
      return;
    }
    String place = line > 0 ? "line " + line : "record " + record;
    if (line > 0 && record > 0 && line != record) {
      place += " (record " + record + ")";
    }
    if (!table.ingestion().continueOnError() || fault.kind() == Fault.Kind.BAD_FILE) {
      if (groups.isEmpty() && !isMalformed()) {
        // A missing column explains a bad first row.
        columns.check();
      }
      throw file.refusalAt(place + fault.text());
    }
    if (skippedRows++ == 0) {
      firstSkipped = place + fault.text();
    }
    groups.discardRow();
  }

  /**
   * Computes the transforms. Returns true if the filter drops the row, whose bad values then do not
   * matter.
   */
  private boolean transformAndFilter() {
    try {
      return formulas.apply(groups.openRows(), this::noteBadValue);
    } catch (BadValueException e) {
      if (fault == null) {
        fault = new Fault(Fault.Kind.BAD_VALUE, ", filterFunction: " + e.getMessage());
      }
      return false;
    }
  }

  private void fillMissing() {
    for (int column = 0; column < loaders.length; column++) {
      if (loaders[column].rowCount() == groups.openRows()) {
        try {
          loaders[column].addMissing();
        } catch (BadValueException e) {
          noteBadValue(column, null, e);
        }
      }
    }
  }

  /** Writes the last rows. */
  public void finish() throws IOException {
    filteredRows += batches.filteredRows();
    groups.write();
  }

  /** Takes over what the writer of a later part of the file has seen. It has skipped no row. */
  public void absorb(RowWriter later) {
    filteredRows += later.filteredRows;
    columns.absorb(later.columns);
  }

  /** The rows and columns that were left out. It refuses a file that lacks what the table needs. */
  public Omissions omissions() {
    List<String> notes = new ArrayList<>(columns.check());
    if (filteredRows > 0) {
      notes.add("the filter dropped " + filteredRows + (filteredRows == 1 ? " row" : " rows"));
    }
    if (skippedRows > 0 && groups.isEmpty() && filteredRows == 0) {
      throw file.refusal(
          "all of its " + skippedRows + " rows are bad; the first is on " + firstSkipped);
    }
    if (skippedRows > 0) {
      notes.add(
          "skipped %d bad %s, the first on %s"
              .formatted(skippedRows, skippedRows == 1 ? "row" : "rows", firstSkipped));
    }
    return new Omissions(skippedRows, List.copyOf(notes));
  }
}
