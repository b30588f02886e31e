package dev.cuvee.engine;

import static dev.cuvee.engine.Merges.row;
import static dev.cuvee.engine.Merges.spec;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.RowChanges;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Druid's filters, alone and in random trees, keep the rows that DuckDB's WHERE keeps. */
final class FilterTest {
  private static final MergeSpec CONCAT =
      spec(
          "'dimensionFieldSpecs':[{'name':'s','dataType':'STRING'},{'name':'n','dataType':'INT'},"
              + "{'name':'f','dataType':'FLOAT'},{'name':'b','dataType':'BOOLEAN'},"
              + "{'name':'d','dataType':'BIG_DECIMAL'},"
              + "{'name':'tags','dataType':'STRING','singleValueField':false}],"
              + "'metricFieldSpecs':[{'name':'m','dataType':'LONG'}]",
          "'l.mergeType':'concat'");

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

  private Merges merges;
  private Path input;

  @BeforeEach
  void writeRows(@TempDir Path folder) throws IOException {
    merges = new Merges(folder);
    Random random = new Random(1);
    List<List<Object>> rows = new ArrayList<>();
    for (long row = 0; row < 400; row++) {
      rows.add(
          row(
              any(random, null, "", "Ab", "abc", "a_c", "9", "10", "9.9", "9.10"),
              any(random, null, -1, 0, 2, 9, 10),
              any(random, null, (double) 0.1f, 0.5),
              any(random, null, 0, 1),
              any(random, null, new BigDecimal("1.5"), new BigDecimal("-2")),
              any(random, null, List.of("x"), List.of("x", "y"), List.of("y", "x")),
              any(random, null, 1, 50, 99),
              row * 1000));
    }
    input = merges.segment(CONCAT, rows);
  }

  private static Object any(Random random, Object... choices) {
    return Arrays.asList(choices).get(random.nextInt(choices.length));
  }

  static IntStream seeds() {
    return IntStream.range(0, 2 * LEAVES.size());
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void keepsTheRowsThatMatch(int seed) throws Exception {
    Filter filter = seed < LEAVES.size() ? leaf(seed) : tree(new Random(seed * 7919L), 3);
    Filter negated = not(filter);

    try (Duck duck = new Duck()) {
      check(duck, RowChanges.NONE.withFilter(filter.json), filter.sql);
      check(duck, RowChanges.NONE.withFilter(negated.json), negated.sql);
    }
  }

  private void check(Duck duck, RowChanges changes, String where) throws Exception {
    List<Path> outputs = merges.merge(CONCAT.with(changes), List.of(input));
    assertThat(outputs.isEmpty() ? List.of() : duck.column("SELECT t FROM " + Duck.scan(outputs)))
        .as(where)
        .isEqualTo(duck.column("SELECT t FROM '%s' WHERE %s ORDER BY t".formatted(input, where)));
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
          {'type':'and','fields':[]} | fields
          """)
  void refusesByName(String json, String name) {
    assertThatThrownBy(() -> CONCAT.with(RowChanges.NONE.withFilter(json.replace('\'', '"'))))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(name);
  }
}
