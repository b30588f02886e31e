package dev.cuvee.format.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.format.time.TimeFormat;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Druid's filters, alone and in random trees, keep the rows that DuckDB's WHERE keeps. */
final class RowFilterTest {
  private static final int ROWS = 400;
  private static final SegmentSchema SCHEMA =
      SegmentSchema.of(
          new Schema(
              "e",
              List.of(
                  FieldSpec.dimension("s", DataType.STRING),
                  FieldSpec.dimension("n", DataType.INT),
                  FieldSpec.dimension("f", DataType.FLOAT),
                  FieldSpec.dimension("b", DataType.BOOLEAN),
                  FieldSpec.dimension("d", DataType.BIG_DECIMAL),
                  FieldSpec.multiValue("tags", DataType.STRING),
                  FieldSpec.metric("m", DataType.LONG),
                  FieldSpec.dateTime("t", DataType.LONG, TimeFormat.parse("EPOCH")))),
          "t",
          List.of());

  /** Each line has a filter, with single quotes for double ones, and then the same in SQL. */
  private static final List<String> LEAVES =
      """
      {'type':'selector','dimension':'s','value':'Ab'} => s = 'Ab'
      {'type':'selector','dimension':'s','value':null} => s IS NULL
      {'type':'selector','dimension':'n','value':'10'} => n = 10
      {'type':'selector','dimension':'b','value':'true'} => b
      {'type':'equals','column':'f','matchValueType':'FLOAT','matchValue':0.1} => f = 0.1::FLOAT
      {'type':'equals','column':'n','matchValueType':'DOUBLE','matchValue':2.5} => n = 2.5
      {'type':'equals','column':'d','matchValueType':'DOUBLE','matchValue':1.50} => d = 1.5
      {'type':'equals','column':'tags','matchValue':['x','y']} => tags = ['x','y']
      {'type':'null','column':'tags'} => tags IS NULL
      {'type':'in','dimension':'s','values':['','a_c',null]} => s IN ('','a_c') OR s IS NULL
      {'type':'in','dimension':'n','values':['9',-1,2.5]} => n IN (9,-1)
      {'type':'in','dimension':'n','values':[]} => false
      {'type':'in','dimension':'tags','values':['y','z']} => list_has_any(tags, ['y','z'])
      {'type':'bound','dimension':'n','lower':'2'} => n::VARCHAR >= '2'
      {'type':'bound','dimension':'s','upper':'a','upperStrict':true} => s < 'a' OR s IS NULL
      {'type':'bound','dimension':'n','lower':2,'lowerStrict':true,'ordering':'numeric'} => n > 2
      {'type':'bound','dimension':'s','lower':'9','ordering':'numeric'} => \
      if(s IS NULL, NULL, s IN ('9','10','9.10','9.9'))
      {'type':'bound','dimension':'s','lower':'zz','ordering':'strlen'} => length(s) > 2
      {'type':'bound','dimension':'s','lower':'9.10','upper':'10','ordering':'version'} => \
      s IN ('9.10','10')
      {'type':'bound','dimension':'s','lower':'9.10','upper':'AB','ordering':'alphanumeric'} => \
      s IN ('9.10','10','Ab','a_c')
      {'type':'range','column':'n','matchValueType':'DOUBLE','lower':-0.5,'upper':9,\
      'upperOpen':true} => n >= 0 AND n < 9
      {'type':'range','column':'s','matchValueType':'STRING','upper':'Ab'} => s <= 'Ab'
      {'type':'range','column':'m','matchValueType':'LONG','lower':50} => m >= 50
      {'type':'like','dimension':'s','pattern':'a_c'} => s LIKE 'a_c'
      {'type':'like','dimension':'s','pattern':'%!_%','escape':'!'} => s LIKE '%!_%' ESCAPE '!'
      {'type':'regex','dimension':'n','pattern':'^1|9'} => regexp_matches(n::VARCHAR, '^1|9')
      {'type':'search','dimension':'s','query':{'type':'contains','value':'AB'}} => s ILIKE '%ab%'
      {'type':'search','dimension':'s','query':{'type':'fragment','values':['c','a'],\
      'caseSensitive':true}} => s LIKE '%a%' AND s LIKE '%c%'
      {'type':'interval','dimension':'__time','intervals':['1970-01-01T00:01/PT1M']} => \
      t >= 60000 AND t < 120000
      {'type':'columnComparison','dimensions':['s','n']} => s = n::VARCHAR
      {'type':'arrayContainsElement','column':'tags','elementMatchValue':'x'} => 'x' IN tags
      {'type':'true'} => true
      """
          .lines()
          .toList();

  private record Filter(String json, String sql) {}

  private static final Map<String, ColumnVector> VECTORS = new LinkedHashMap<>();
  private static Connection duck;
  private static Path file;

  @BeforeAll
  static void writeRows(@TempDir Path folder) throws Exception {
    SCHEMA.columns().forEach(column -> VECTORS.put(column.name(), new ColumnVector(column)));
    Random random = new Random(1);
    for (long row = 0; row < ROWS; row++) {
      addAny(
          random,
          "s",
          ColumnVector::addString,
          List.of("", "Ab", "abc", "a_c", "9", "10", "9.9", "9.10"));
      addAny(random, "n", ColumnVector::addLong, List.of(-1L, 0L, 2L, 9L, 10L));
      addAny(random, "f", ColumnVector::addDouble, List.of((double) 0.1f, 0.5));
      addAny(random, "b", ColumnVector::addLong, List.of(0L, 1L));
      addAny(
          random,
          "d",
          ColumnVector::addDecimal,
          List.of(new BigDecimal("1.5"), new BigDecimal("-2")));
      addAny(
          random,
          "tags",
          RowFilterTest::addList,
          List.of(List.of("x"), List.of("x", "y"), List.of("y", "x")));
      addAny(random, "m", ColumnVector::addLong, List.of(1L, 50L, 99L));
      VECTORS.get("t").addLong(row * 1000);
    }
    file = folder.resolve("rows.parquet");
    try (SegmentWriter writer = new SegmentWriter(file, SCHEMA)) {
      writer.write(List.copyOf(VECTORS.values()));
      writer.finish();
    }
    duck = DriverManager.getConnection("jdbc:duckdb:");
  }

  @AfterAll
  static void closeDuck() throws SQLException {
    duck.close();
  }

  /** Adds one of the choices, or a null. */
  private static <T> void addAny(
      Random random, String column, BiConsumer<ColumnVector, T> add, List<T> choices) {
    int choice = random.nextInt(choices.size() + 1);
    if (choice == choices.size()) {
      VECTORS.get(column).addNull();
    } else {
      add.accept(VECTORS.get(column), choices.get(choice));
    }
  }

  private static void addList(ColumnVector vector, List<String> values) {
    values.forEach(vector::addString);
    vector.endList();
  }

  static IntStream seeds() {
    return IntStream.range(0, 2 * LEAVES.size());
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void keepsTheRowsThatMatch(int seed) throws Exception {
    Filter filter = seed < LEAVES.size() ? leaf(seed) : tree(new Random(seed * 7919L), 3);

    check(filter);
    check(not(filter));
  }

  private static void check(Filter filter) throws SQLException {
    List<Integer> expected = new ArrayList<>();
    String query = "SELECT t // 1000 FROM '%s' WHERE %s ORDER BY t".formatted(file, filter.sql);
    try (Statement statement = duck.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      while (rows.next()) {
        expected.add(rows.getInt(1));
      }
    }
    boolean[] matches = RowFilter.parse(filter.json, SCHEMA).matches(VECTORS::get, ROWS);
    assertThat(IntStream.range(0, ROWS).filter(row -> matches[row]))
        .as(filter.sql)
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "1.9, -1",
    "v2, -1",
    "1.10-SNAPSHOT, -1",
    "1.10.0-rc1, -1",
    "1.10b2, -1",
    "1.10, 0",
    "01.10.0, 0",
    "1.10.Final, 0",
    "1.10-sp1, 1",
    "1.10-2, 1",
    "1.10.1-alpha, 1",
    "2, 1"
  })
  void versionsOrderAsInMaven(String version, int sign) {
    assertThat(Integer.signum(Versions.comparedTo("1.10").applyAsInt(version))).isEqualTo(sign);
  }

  private static Filter leaf(int index) {
    String[] halves = LEAVES.get(index).split(" => ", 2);
    return new Filter(halves[0].replace('\'', '"'), "(" + halves[1] + ")");
  }

  private static Filter not(Filter inner) {
    return new Filter("{\"type\":\"not\",\"field\":" + inner.json + "}", "(NOT " + inner.sql + ")");
  }

  private static Filter tree(Random random, int depth) {
    if (depth == 0) {
      return leaf(random.nextInt(LEAVES.size()));
    }
    Filter first = tree(random, depth - 1);
    Filter second = random.nextBoolean() ? tree(random, 0) : not(tree(random, depth - 1));
    String join = random.nextBoolean() ? "and" : "or";
    return new Filter(
        "{\"type\":\"%s\",\"fields\":[%s,%s]}".formatted(join, first.json, second.json),
        "(%s %s %s)".formatted(first.sql, join, second.sql));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          {'type':'javascript'} | 'javascript'
          {'type':'spatial'} | 'spatial'
          {'type':'expression','expression':'n > 1'} | 'expression'
          {'type':'selector','dimension':'s','extractionFn':{}} | extractionFn
          {'type':'selector','dimension':'typo','value':'a'} | 'typo'
          {'type':'selector','dimension':'n','value':'ten'} | 'ten'
          {'type':'range','column':'n','matchValueType':'LONG'} | lower, upper
          {'type':'regex','dimension':'s','pattern':'('} | pattern
          {'type':'bound','dimension':'s','lower':'1.0-rc1','ordering':'version'} | '1.0-rc1'
          {'type':'and','fields':[]} | fields
          """)
  void refusesByName(String json, String name) {
    assertThatThrownBy(() -> RowFilter.parse(json.replace('\'', '"'), SCHEMA))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(name);
  }
}
