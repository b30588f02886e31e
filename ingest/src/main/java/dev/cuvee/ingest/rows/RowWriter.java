package dev.cuvee.ingest.rows;

import dev.cuvee.format.column.Column;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.limits.Limit;
import dev.cuvee.format.limits.RowBudget;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.text.BadValueException;
import dev.cuvee.format.text.Coercions;
import dev.cuvee.format.text.Excerpts;
import dev.cuvee.format.text.TextOptions;
import dev.cuvee.format.text.TimeCheck;
import dev.cuvee.format.text.Values;
import dev.cuvee.format.transform.Row;
import dev.cuvee.format.transform.Transforms;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Takes one file's cells, applies the table's transforms and filter, and writes row groups. */
public final class RowWriter implements RowSink {
  private final InputFile file;
  private final TableConfig table;
  private final RowGroups groups;
  private final FieldLoader[] loaders;
  private final boolean[] refusesZeros;
  private final FileColumns columns;
  private final Transforms transforms;
  private final @Nullable String nullText;
  private final Coercions coercions;

  /** By column, the current row's values that no vector has: bad ones, and those of no field. */
  private final @Nullable Object[] unstored;

  private final Row row = new CurrentRow();

  /** Counts what the file's reader cannot: the values of split cells, and computed ones. */
  private final RowBudget made;

  /** Counts what one formula reads, which bounds what it can build on the way to its result. */
  private final RowBudget read;

  private final Limit cellChars;

  /** What any row may add to the vectors, whatever the file holds: its nulls and defaults. */
  private final long charsPerRow;

  private int cellsSet;
  private @Nullable String fault;
  private boolean faultRefusesFile;
  private boolean isMalformed;
  private long filteredRows;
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
      SegmentWriter segment,
      LoadLimits limits) {
    this.file = file;
    this.table = table;
    this.groups = new RowGroups(vectors, segment, limits);
    this.made = new RowBudget(limits.row());
    this.read = new RowBudget(limits.row());
    this.cellChars = limits.row().cellChars();
    this.charsPerRow =
        table.schema().fields().stream()
            .mapToLong(field -> Values.size(field.defaultNullValue()))
            .sum();
    Map<String, FieldSpec> fields = new HashMap<>();
    table.schema().fields().forEach(field -> fields.put(field.name(), field));
    TimeCheck timeCheck = table.ingestion().timeCheck();
    Map<String, FieldLoader> byName = new HashMap<>();
    for (ColumnVector vector : vectors) {
      Column column = vector.column();
      FieldSpec field = Objects.requireNonNull(fields.get(column.name()));
      TimeCheck check = isTimeColumn(column.name()) ? timeCheck : timeCheck.forOtherColumns();
      byName.put(field.name(), new FieldLoader(field, vector, options, check));
    }
    this.loaders =
        table.schema().fields().stream()
            .map(field -> byName.get(field.name()))
            .toArray(FieldLoader[]::new);
    this.refusesZeros = new boolean[loaders.length];
    for (int column = 0; column < loaders.length; column++) {
      refusesZeros[column] =
          table.ingestion().refuseLeadingZeros().contains(loaders[column].name());
    }
    this.transforms = table.ingestion().transforms();
    this.columns = new FileColumns(file, table, loaders);
    this.unstored = new Object[transforms.columns().size()];
    this.nullText = options.nullText();
    this.coercions = new Coercions(options);
  }

  private boolean isTimeColumn(String name) {
    return name.equals(table.timeColumnName());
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
      unstored[column] = new String(text, from, to - from);
      return;
    }
    made.addNestedValues(loaders[column].listLength(text, from, to));
    try {
      if (refusesZeros[column] && LeadingZeros.in(text, from, to)) {
        throw zeroWouldBeLost();
      }
      cellsSet += loaders[column].add(text, from, to) ? 1 : 0;
    } catch (BadValueException e) {
      fail(column, new String(text, from, to - from), e);
    }
  }

  @Override
  public void setNumeral(int column, char[] text, int from, int to) {
    if (column >= loaders.length) {
      unstored[column] = Values.numeral(new String(text, from, to - from));
      return;
    }
    try {
      cellsSet += loaders[column].addNumeral(text, from, to) ? 1 : 0;
    } catch (BadValueException e) {
      fail(column, new String(text, from, to - from), e);
    }
  }

  @Override
  public void setValue(int column, Object value) {
    if (value.equals(nullText)) {
      return;
    }
    if (column >= loaders.length) {
      unstored[column] = value;
      return;
    }
    try {
      measure(value);
      if (refusesZeros[column] && LeadingZeros.in(value)) {
        throw zeroWouldBeLost();
      }
      cellsSet += loaders[column].addValue(value) ? 1 : 0;
    } catch (BadValueException e) {
      fail(column, value, e);
    }
  }

  private static BadValueException zeroWouldBeLost() {
    return new BadValueException(
        "would lose its leading zero as a number; create the table with this column as a STRING,"
            + " or take the column out of ingestionConfig.refuseLeadingZeros");
  }

  /** A list of empty texts takes room too, so each element counts towards the row group. */
  private void measure(Object value) {
    long size = Values.size(value);
    cellChars.check(size);
    groups.grewBy(value instanceof List<?> list ? size + list.size() : size);
  }

  @Override
  public void reject(String cause) {
    fault = ": " + cause;
    faultRefusesFile = false;
    isMalformed = true;
  }

  private void fail(int column, @Nullable Object value, BadValueException failure) {
    unstored[column] = value;
    if (fault == null) {
      String cell = value == null ? "" : Excerpts.of(Values.text(value)) + " ";
      fault = ", column '" + transforms.columns().get(column) + "': " + cell + failure.getMessage();
      faultRefusesFile = failure.refusesFile();
    }
  }

  @Override
  public void endRow(long line, long record) throws IOException {
    groups.grewBy(charsPerRow);
    if (!transforms.isEmpty() && !isMalformed && transformAndFilter()) {
      filteredRows++;
      discardRow();
    } else {
      keepOrSkip(line, record);
    }
    if (!transforms.isEmpty()) {
      Arrays.fill(unstored, null);
    }
    cellsSet = 0;
    made.reset();
    groups.writeIfFull();
  }

  private void keepOrSkip(long line, long record) {
    if (cellsSet < loaders.length && fault == null) {
      fillMissing();
    }
    if (fault == null) {
      groups.keepRow();
    } else if (line > 0 && record > 0 && line != record) {
      dropRow("line " + line + " (record " + record + ")" + fault);
    } else {
      dropRow((line > 0 ? "line " + line : "record " + record) + fault);
    }
  }

  /** Whether the filter drops the row, in which case its bad values do not matter. */
  private boolean transformAndFilter() {
    for (Transforms.Step step : transforms.steps()) {
      if (row.get(step.column()) == null) {
        compute(step);
      }
    }
    try {
      read.reset();
      return transforms.drops(row);
    } catch (BadValueException e) {
      fault = fault == null ? ", filterFunction: " + e.getMessage() : fault;
      return false;
    }
  }

  private void compute(Transforms.Step step) {
    int column = step.column();
    Object value = null;
    try {
      read.reset();
      value = step.function().evaluate(row);
      made.addChars(Values.size(value));
      made.addNestedValues(value instanceof List<?> list ? list.size() : 0);
      if (column >= loaders.length) {
        unstored[column] = value;
      } else if (value != null) {
        measure(value);
        cellsSet += loaders[column].addComputed(value) ? 1 : 0;
      }
    } catch (BadValueException e) {
      fail(column, value, e);
    }
  }

  /** A field's value is seen as it is stored, so that its spelling in the file does not matter. */
  private final class CurrentRow implements Row {
    @Override
    public @Nullable Object get(int column) {
      boolean isStored = column < loaders.length && loaders[column].rowCount() > groups.openRows();
      Object value = isStored ? loaders[column].lastValue() : unstored[column];
      read.addChars(Values.size(value));
      return value;
    }

    @Override
    public Coercions coercions() {
      return coercions;
    }
  }

  private void fillMissing() {
    for (int column = 0; column < loaders.length; column++) {
      if (loaders[column].rowCount() == groups.openRows()) {
        try {
          loaders[column].addMissing();
        } catch (BadValueException e) {
          fail(column, null, e);
        }
      }
    }
  }

  private void dropRow(String placeAndCause) {
    if (!table.ingestion().continueOnError() || faultRefusesFile) {
      if (groups.isEmpty() && !isMalformed) {
        // A missing column explains a bad first row.
        columns.check();
      }
      throw file.refusalAt(placeAndCause);
    }
    if (skippedRows++ == 0) {
      firstSkip = placeAndCause;
    }
    discardRow();
  }

  private void discardRow() {
    groups.discardRow();
    isMalformed = false;
    faultRefusesFile = false;
    fault = null;
  }

  /** Writes the last rows, and says what did not get in. */
  public Omissions finish() throws IOException {
    List<String> notes = new ArrayList<>(columns.check());
    groups.write();
    if (filteredRows > 0) {
      notes.add("the filter dropped " + filteredRows + (filteredRows == 1 ? " row" : " rows"));
    }
    if (skippedRows > 0 && groups.isEmpty() && filteredRows == 0) {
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
