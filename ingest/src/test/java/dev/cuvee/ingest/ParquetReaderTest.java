package dev.cuvee.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.ingest.rows.ColumnMatcher;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.LoadLimits;
import dev.cuvee.ingest.rows.RowSink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Other writers' Parquet, in each encoding and codec, whole and damaged. */
class ParquetReaderTest {

  /** The types differ from the file's in places, so that some values are converted or are bad. */
  private static final String FIELDS =
      """
      'dimensionFieldSpecs':[{'name':'c0','dataType':'BOOLEAN'},
        {'name':'c1','dataType':'%s','defaultNullValue':7},{'name':'c3','dataType':'FLOAT'},
        {'name':'c5','dataType':'STRING'%s},{'name':'c6','dataType':'JSON'},
        {'name':'absent','dataType':'STRING','defaultNullValue':'none'}],
      'metricFieldSpecs':[{'name':'c2','dataType':'%s'},{'name':'c4','dataType':'DOUBLE'}]
      """;

  private static final String FORMULAS =
      """
      ,'filterConfig':{'filterFunction':'c3 > 1.2 and c0'},
      'transformConfigs':[{'columnName':'absent','transformFunction':'concat(c1, c4)'}]
      """;

  @TempDir Path folder;

  static IntStream seeds() {
    return IntStream.range(0, 18);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void readsWhatParquetJavaAndDuckDbWrote(int seed) throws Exception {
    RandomParquet drawn = new RandomParquet(seed, seed % 6 == 0 ? 10_000 : 700);
    Path file = write(drawn, seed);
    assertThat(read(file)).isEqualTo(drawn.rows);

    Path copy = folder.resolve("duckdb.parquet");
    Loader.execute(RandomParquet.duckDbCopy(file, copy, seed));
    assertThat(read(copy)).isEqualTo(drawn.rows);
  }

  @Test
  void readsWhatPyarrowWrote() throws Exception {

    List<RandomParquet> drawn = seeds().limit(6).mapToObj(s -> new RandomParquet(s, 1500)).toList();
    List<Path> files = new ArrayList<>();
    for (RandomParquet each : drawn) {
      files.add(write(each, files.size()));
    }
    RandomParquet.copyWithPyarrow(files);

    for (int seed = 0; seed < files.size(); seed++) {
      for (int copy = 0; copy < 6; copy++) {
        assertThat(read(Path.of(files.get(seed) + "." + copy))).isEqualTo(drawn.get(seed).rows);
      }
    }
  }

  @Test
  void halvesAreReadAsFloats() throws IOException {
    MessageType schema =
        MessageTypeParser.parseMessageType(
            "message m { required fixed_len_byte_array(2) x (FLOAT16); }");
    Path file = folder.resolve("halves.parquet");
    List<List<Object>> expected = new ArrayList<>();
    try (var writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(schema).build()) {
      for (int bits = 0; bits < 1 << 16; bits++) {
        Binary half = Binary.fromConstantByteArray(new byte[] {(byte) bits, (byte) (bits >> 8)});
        writer.write(new SimpleGroup(schema).append("x", half));
        // The library's own conversion is open only through its printer.
        String text = schema.getType(0).asPrimitiveType().stringifier().stringify(half);
        expected.add(List.of(Float.valueOf(text)));
      }
    }
    assertThat(read(file)).isEqualTo(expected);
  }

  /**
   * A table that flattens objects is loaded row by row, which gives the values and notes to match.
   */
  @ParameterizedTest
  @MethodSource("seeds")
  void aLoadByColumnEqualsOneByRow(int seed) throws IOException {
    Path file = write(new RandomParquet(seed, seed % 6 == 0 ? 10_000 : 700), seed);
    String fields =
        FIELDS.formatted(
            seed % 2 == 0 ? "INT" : "STRING",
            seed % 4 == 0 ? ",'maxLength':9" : "",
            seed % 5 == 0 ? "INT" : "LONG");
    String skips = "'continueOnError':true" + (seed % 3 == 1 ? "" : FORMULAS);
    BuiltSegment byColumn = new Loader(folder, fields, skips).build(file);
    BuiltSegment byRow =
        new Loader(
                folder,
                fields,
                skips + ",'complexTypeConfig':{'collectionNotUnnestedToJson':'NONE'}")
            .build(file);

    assertThat(Loader.rows(byColumn)).isNotEmpty().isEqualTo(Loader.rows(byRow));
    assertThat(notesOnRows(byColumn)).isEqualTo(notesOnRows(byRow));
  }

  private static List<String> notesOnRows(BuiltSegment segment) {
    return segment.omissions().notes().stream().filter(note -> note.contains(" row")).toList();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  @Timeout(120)
  void aDamagedFileLoadsOrIsRefusedByName(int seed) throws IOException {
    Path file = write(new RandomParquet(seed, 40), seed % 2 == 0 ? 0 : seed);
    byte[] whole = Files.readAllBytes(file);
    Loader loader = new Loader(folder, FIELDS.formatted("INT", "", "LONG"), "");
    Random random = new Random(seed);
    int refusals = 0;
    for (int round = 0; round < Integer.getInteger("parquet.damages", 100); round++) {
      byte[] damaged = RandomParquet.damage(whole, random);
      try {
        Files.delete(loader.build(Files.write(file, damaged)).path());
      } catch (InvalidInputException e) {
        assertThat(e).hasMessageStartingWith(file.getFileName().toString());
        refusals++;
      }
    }
    assertThat(refusals).isPositive();
  }

  private Path write(RandomParquet drawn, int variant) throws IOException {
    return drawn.write(folder, variant);
  }

  private static List<List<Object>> read(Path file) throws IOException {
    Recorder recorder = new Recorder();
    var unused =
        new FileReaders("parquet", Map.of(), Map.of())
            .read(InputFile.of(file), recorder, LoadLimits.LARGEST);
    return recorder.rows;
  }

  private static final class Recorder implements RowSink {
    final List<List<Object>> rows = new ArrayList<>();
    private Object[] row;

    @Override
    public ColumnMatcher matcher() {
      return null;
    }

    @Override
    public int[] bind(List<String> names) {
      row = new Object[names.size()];
      return IntStream.range(0, names.size()).toArray();
    }

    @Override
    public void setValue(int column, Object value) {
      row[column] = value;
    }

    @Override
    public void endRow(long line, long record) {
      rows.add(Arrays.asList(row));
      row = new Object[row.length];
    }

    @Override
    public int bindKey(String key) {
      throw new AssertionError(key);
    }

    @Override
    public void set(int column, char[] text, int from, int to) {
      throw new AssertionError(column);
    }

    @Override
    public void setNumeral(int column, char[] text, int from, int to) {
      throw new AssertionError(column);
    }

    @Override
    public void reject(String cause) {
      throw new AssertionError(cause);
    }
  }
}
