package dev.cuvee.ingest.rows;

import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.text.DecimalMark;
import java.util.Arrays;
import java.util.List;

/** Reads a file up to the first number in a numeric field that shows the file's decimal mark. */
public final class DecimalMarkSearch implements RowSink {
  private final List<FieldSpec> fields;
  private final ColumnMatcher matcher;
  private DecimalMark markInRow = DecimalMark.UNKNOWN;
  private DecimalMark found = DecimalMark.UNKNOWN;
  private boolean isMalformed;
  private boolean hasSemicolons;

  public DecimalMarkSearch(TableConfig table) {
    this.fields = table.schema().fields();
    this.matcher = new ColumnMatcher(table.ingestion().transforms().columns());
  }

  /** Spreadsheets separate cells by semicolons where the comma is the decimal mark. */
  public DecimalMark result() {
    return found == DecimalMark.UNKNOWN && !hasSemicolons ? DecimalMark.LIKELY_POINT : found;
  }

  @Override
  public void separatedBy(char delimiter) {
    hasSemicolons = delimiter == ';';
  }

  @Override
  public ColumnMatcher matcher() {
    return matcher;
  }

  @Override
  public int[] bind(List<String> names) {
    return Arrays.stream(matcher.match(names))
        .map(column -> mayHoldNumbers(column) ? column : ColumnMatcher.NONE)
        .toArray();
  }

  /** The columns after the fields are those that transforms read. */
  private boolean mayHoldNumbers(int column) {
    if (column == ColumnMatcher.NONE || column >= fields.size()) {
      return column != ColumnMatcher.NONE;
    }
    FieldSpec field = fields.get(column);
    return field.dataType().isNumeric() && field.format() == null;
  }

  @Override
  public int bindKey(String key) {
    return bind(List.of(key))[0];
  }

  @Override
  public void set(int column, char[] text, int from, int to) {
    setValue(column, new String(text, from, to - from));
  }

  /** JSON's own numbers always have a point, so they say nothing about numbers in its strings. */
  @Override
  public void setNumeral(int column, char[] text, int from, int to) {}

  @Override
  public void setValue(int column, Object value) {
    if (markInRow == DecimalMark.UNKNOWN && value instanceof String text) {
      markInRow = DecimalMark.shownBy(text);
    }
  }

  @Override
  public void reject(String cause) {
    isMalformed = true;
  }

  @Override
  public void endRow(long line, long record) {
    if (!isMalformed && found == DecimalMark.UNKNOWN) {
      found = markInRow;
    }
    markInRow = DecimalMark.UNKNOWN;
    isMalformed = false;
  }

  @Override
  public boolean hasEnough() {
    return found != DecimalMark.UNKNOWN;
  }
}
