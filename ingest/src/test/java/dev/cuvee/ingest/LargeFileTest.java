package dev.cuvee.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cuvee.format.segment.SegmentReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A file that is loaded in parts gives what it gives when it is read from its start. */
class LargeFileTest {
  private static final String FIELDS =
      "'dimensionFieldSpecs':[{'name':'note','dataType':'STRING'}],'metricFieldSpecs':[{'name':'n','dataType':'DOUBLE'}]";

  /** The unused column makes the file large and the load quick. */
  private static final String ROWS =
      "select i as n, 'é' || i as note, repeat('x', 1000) || i as unused from range(70000) r(i)";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      2 | in.csv     | format csv
      2 | in.json    | format json
      2 | in.parquet | compression uncompressed, row_group_size 36000
      1 | in.json    | format json, array true
      """)
  void partsGiveTheRowsOfTheWhole(int rowGroups, String name, String options) throws Exception {
    assertSameAsWhole(write(name, ROWS, options), rowGroups);
  }

  @Test
  void aCutInsideAQuotedCellLosesNoRow() throws Exception {
    String rows =
        "select i as n, 'a' as note, repeat('7,b,c' || chr(10), 200) as unused from range(60001) r(i)";
    assertSameAsWhole(write("in.csv", rows, "format csv"), 1);
  }

  @Test
  void aFaultInALaterPartNamesItsLine() throws Exception {
    String rows =
        "select case i when 0 then '1.25' when 69000 then '1,25' else '1' end as n, repeat('x', 1000) as unused from range(70000) r(i)";
    Path file = write("in.csv", rows, "format csv");
    assertThatThrownBy(() -> new Loader(folder, FIELDS, "").build(file))
        .hasMessageContainingAll("line 69002", "mixes points and commas");
  }

  private void assertSameAsWhole(Path file, int rowGroups) throws IOException {
    String filter = "'filterConfig':{'filterFunction':'n % 1000 = 1'}";
    BuiltSegment parted = new Loader(folder, FIELDS, filter).build(file);
    BuiltSegment whole = new Loader(folder, FIELDS, filter + ",'continueOnError':true").build(file);

    assertThat(Loader.rows(parted)).isNotEmpty().isEqualTo(Loader.rows(whole));
    assertThat(parted)
        .usingRecursiveComparison()
        .ignoringFields("path")
        .withComparatorForType(BigDecimal::compareTo, BigDecimal.class)
        .isEqualTo(whole);
    assertThat(SegmentReader.open(parted.path()).rowGroups()).hasSize(rowGroups);
    assertThat(folder.toFile().list()).hasSize(3);
  }

  private Path write(String name, String rows, String options) throws SQLException {
    Path file = folder.resolve(name);
    Loader.execute("copy (%s) to '%s' (%s)".formatted(rows, file, options));
    return file;
  }
}
