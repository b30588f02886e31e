package dev.cuvee.broker.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.clearspring.analytics.stream.cardinality.HyperLogLog;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.cuvee.broker.syntax.QueryError;
import dev.cuvee.broker.syntax.QueryException;
import dev.cuvee.broker.syntax.SqlText;
import dev.cuvee.broker.view.TableView;
import dev.cuvee.broker.view.TableView.Column;
import dev.cuvee.broker.view.TableView.SegmentFile;
import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import org.apache.datasketches.kll.KllDoublesSketch;
import org.apache.datasketches.theta.UpdateSketch;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SandboxTest {
  private static final List<Column> COLUMNS =
      List.of(
          new Column("city", "VARCHAR", "'it''s unknown'"),
          new Column("file_index", "INTEGER", "NULL"),
          new Column("value", "BIGINT", "NULL"));

  @TempDir static Path root;
  private static Path folder;
  private static Sandbox sandbox;

  @BeforeAll
  static void writeSegments() throws Exception {
    folder = Files.createDirectories(root.resolve("it's [a] key=value"));
    Files.writeString(root.resolve("outside.csv"), "a\n1\n");
    try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
        Statement sql = duckDb.createStatement()) {
      sql.execute(copy("SELECT 1::INT AS value, 9 AS \"value$count\"", "0.parquet"));
      sql.execute(
          copy(
              "FROM (VALUES ('Oslo', 7, 5000000000), (NULL, 7, 2)) t(city, file_index, value)",
              "1.parquet"));
    }
    sandbox = new Sandbox(folder, root.resolve("spill"), new QueryLimits(128 << 20, 0, 4 << 20));
  }

  @AfterAll
  static void close() throws Exception {
    sandbox.close();
  }

  @Test
  void widensOldColumnsFillsMissingOnesAndKeepsStoredNulls() throws Exception {
    assertThat(rows("select * from t order by value"))
        .isEqualTo("[['it's unknown',null,1],[null,7,2],['Oslo',7,5000000000]]");
  }

  @Test
  void aFailureInTheMiddleOfAQueryNamesItsCause() {
    assertThatThrownBy(() -> run("select city::double from t where value = 5000000000 order by 1"))
        .hasMessageContaining("Could not convert string 'Oslo'");
  }

  @Test
  void segmentNameIsAColumnThatStarDoesNotCover() throws Exception {
    assertThat(names("select $segmentName, * from t"))
        .isEqualTo("['$segmentName','city','file_index','value']");
    assertThat(names("from t where $SEGMENTNAME = 'old'"))
        .isEqualTo("['city','file_index','value']");
    assertThat(names("select a.* exclude (city), b.$segmentName from t a join t b using (value)"))
        .isEqualTo("['file_index','value','$segmentName']");
    assertThat(names("with s as (select $segmentName, value from t) select * from s, t"))
        .isEqualTo("['$segmentName','value','city','file_index','value']");
  }

  @Test
  void segmentNameWorksInEveryClause() throws Exception {
    assertThat(
            rows(
                "select $segmentName, count(*) from t where $segmentName in"
                    + " (select \"$segmentName\" from t) group by $segmentName"
                    + " having $segmentName <> '' order by $segmentName;"))
        .isEqualTo("[['new',2],['old',1]]");
    assertThat(rows("select sum(value) from t where $segmentName = 'new'"))
        .isEqualTo("[[5000000002]]");
  }

  @Test
  void segmentNameInsideTextIsLeftAlone() throws Exception {
    assertThat(
            rows(
                """
                select 'é''$segmentName', $$ $segmentName$$, e'\\'$segmentName', -- it's
                  /* " */ $segmentName from t where value = 1"""))
        .isEqualTo("[['é'$segmentName',' $segmentName',''$segmentName','old']]");
  }

  @Test
  void aTableWithoutSegmentsHasColumnsAndNoRows() throws Exception {
    assertThat(rows("select count(*), max($segmentName), sum(value) from empty"))
        .isEqualTo("[[0,null,null]]");
  }

  @Test
  void writesTypesAndValuesAsPinotDoes() throws Exception {
    JsonNode result =
        run(
            """
            select count(*), sum(value), 0.1::float f, 'nan'::double d, 1.50::decimal(38,4) m, 1.5 l,
              true b, '\\xAB'::blob x, timestamptz '1969-12-31 23:59:59.5+00' ts,
              timestamp '2022-01-17 11:00:00' plain, ['a', 'b'] s, [to_timestamp(0)] times
            from t""");
    assertThat(text(result.at("/dataSchema/columnNames"))).startsWith("['count(*)','sum(value)',");
    assertThat(text(result.at("/dataSchema/columnDataTypes")))
        .isEqualTo(
            "['LONG','DOUBLE','FLOAT','DOUBLE','BIG_DECIMAL','DOUBLE','BOOLEAN','BYTES',"
                + "'TIMESTAMP','TIMESTAMP','STRING_ARRAY','TIMESTAMP_ARRAY']");
    assertThat(text(result.get("rows")))
        .isEqualTo(
            "[[3,5000000003,0.1,'NaN','1.5000',1.5,true,'ab','1969-12-31 23:59:59.5',"
                + "'2022-01-17 11:00:00.0',['a','b'],['1970-01-01 00:00:00.0']]]");
  }

  @Test
  void knowsPinotsAggregates() throws Exception {
    String tens = " from (select n % 10 x, [n % 10, 1] l, n from range(20) r(n))";
    assertThat(
            rows(
                "select DISTINCTCOUNT(x), distinctCountHLL(x), distinct_count_theta_sketch('#1{' || x),"
                    + " distinctSum(x), minMaxRange(x), percentile(x, 50), percentileKLL(x, 100),"
                    + " distinctCount(x) filter (x < 3), firstWithTime(x, -n, 'string'),"
                    + " countMV(l), sumMV(l), maxMV(l), avgMV(l), distinctCountMV(l)"
                    + tens))
        .isEqualTo("[[10,10,10,45,9.0,5.0,9.0,3,'9',40,110,9,2.75,10]]");
    assertThat(rows("select distinctCountHLL(x), percentile(x, 5)" + tens + " where n < 0"))
        .isEqualTo("[[0,null]]");
    assertThat(names("select distinctCount(city), distinctCount(city) n from t"))
        .isEqualTo("['distinctcount(city)','n']");
    assertThat(failure("select percentile(value) from t")).isEqualTo(QueryError.VALIDATION);
    assertThat(failure("select percentile(value, 101) from t")).isEqualTo(QueryError.EXECUTION);
    assertThat(failure("select distinctCountHLL('x'::blob)")).isEqualTo(QueryError.EXECUTION);
  }

  @Test
  void unitesSketchesAndEstimatesFromThem() throws Exception {
    StringJoiner values =
        new StringJoiner(", ", " from (values (null, null, null), ", ") s(hll, theta, kll)");
    for (int first : new int[] {1, 3}) {
      HyperLogLog hll = new HyperLogLog(12);
      UpdateSketch theta = UpdateSketch.builder().build();
      KllDoublesSketch kll = KllDoublesSketch.newHeapInstance();
      for (int value = first; value < first + 3; value++) {
        hll.offer(value);
        theta.update(value);
        kll.update(value);
      }
      HexFormat hex = HexFormat.of();
      values.add(
          "(unhex('%s'), unhex('%s'), unhex('%s'))"
              .formatted(
                  hex.formatHex(hll.getBytes()),
                  hex.formatHex(theta.compact().toByteArray()),
                  hex.formatHex(kll.toByteArray())));
    }
    String select =
        "select distinctCountHLL(hll), distinctCountThetaSketch(theta), percentileKLL(kll, 50)"
            + values;
    assertThat(rows(select)).isEqualTo("[[5,5,3.0]]");
    assertThat(rows(select + " where hll is null")).isEqualTo("[[0,0,null]]");
  }

  @Test
  void averagesPairsOfSumAndCount() throws Exception {
    String tenInFour = "unhex('40240000000000000000000000000004')";
    Column pairs = new Column("m", "m", "BLOB", tenInFour, TableView.Meaning.AVERAGE);
    TableView view =
        new TableView("t", List.of(pairs), null, List.of(new SegmentFile("new", "1.parquet")));
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    sandbox.run(sandbox.check("select avg(m), avg(m) filter (false) from t"), List.of(view), out);
    assertThat(new ObjectMapper().readTree(out.toByteArray()).get("rows"))
        .hasToString("[[2.5,null]]");
  }

  @Test
  void returnsEveryRowOrAnError() throws Exception {
    assertThat(run("from range(100000)").get("rows")).hasSize(100_000);
    assertThat(failure("from range(10000000)")).isEqualTo(QueryError.RESOURCE_LIMIT);
  }

  @Test
  void aFailureLateInTheRowsIsNotTakenForTheirEnd() {
    String late = "select 1 from range(9000000) r(n) where if(n = 8000000, error('x'), n % 40 = 0)";
    assertThat(failure(late)).isEqualTo(QueryError.EXECUTION);
  }

  @Test
  void namesEachKindOfMistake() {
    assertThat(failure("selec")).isEqualTo(QueryError.SQL_PARSING);
    assertThat(failure("")).isEqualTo(QueryError.SQL_PARSING);
    assertThat(failure("select nope from t")).isEqualTo(QueryError.UNKNOWN_COLUMN);
    assertThat(failure("select t.nope from t")).isEqualTo(QueryError.UNKNOWN_COLUMN);
    assertThat(failure("select $docId from t")).isEqualTo(QueryError.UNKNOWN_COLUMN);
    assertThat(failure("select \"value$count\" from t")).isEqualTo(QueryError.UNKNOWN_COLUMN);
    assertThat(failure("select nope(value) from t")).isEqualTo(QueryError.VALIDATION);
    assertThat(failure("select city::int from t")).isEqualTo(QueryError.EXECUTION);
    assertThat(failure("select 1" + " + 1".repeat(5_000))).isEqualTo(QueryError.SQL_PARSING);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "copy (select 1) to FILE",
        "with x as (copy t to FILE) select 1",
        "select (with x as (copy t to FILE) select 1)",
        "with x as (delete from t returning *) from x",
        "select 1; drop view t",
        "select 1; select 2",
        "create table x as select 1",
        "set memory_limit = '1TB'",
        "attach FILE",
        "show tables",
        "from (describe t)",
        "from read_parquet(FILE)",
        "from t join read_blob(FILE) on true",
        "select (select count(*) from glob(FILE))",
        "from unnest((select list(content) from read_blob(FILE)))",
        "select 1 union all from query('select 1')",
        "from read_parquet(FILE) unpivot (v for k in (value))",
        "from information_schema.tables",
        "select current_setting('allowed_directories')",
        "select ('select 1').json_serialize_plan()",
      })
  void refusesAllButASelectOverTables(String sql) {
    String file = SqlText.literal(folder.resolve("0.parquet").toString());
    assertThat(
            catchThrowableOfType(
                QueryException.class, () -> sandbox.check(sql.replace("FILE", file))))
        .isNotNull();
  }

  @Test
  void everyNameThatNoWithClauseCoversIsATable() throws Exception {
    assertThat(sandbox.check("from 'x.csv', duckdb_views").tables())
        .containsExactly("x.csv", "duckdb_views");
    assertThat(sandbox.check("with t as (from t), u as (from T, v), v as (from u) from v").tables())
        .containsExactly("t", "v");
    assertThat(sandbox.check("from (with a as (select 1) from a), a").tables())
        .containsExactly("a");
    assertThat(sandbox.check("with recursive r as (select 1 union from r) from r").tables())
        .isEmpty();
  }

  @Test
  void duckDbItselfReadsNothingOutsideTheFolder() {
    String sql = "from " + SqlText.literal(root.resolve("outside.csv").toString());
    Select unchecked = new Select(sql, Set.of(), List.of(), List.of(), 0);
    assertThat(
            catchThrowableOfType(
                QueryException.class,
                () -> sandbox.run(unchecked, List.of(), new ByteArrayOutputStream())))
        .hasMessageContaining("Permission Error");
  }

  private static String copy(String query, String file) {
    return "COPY (" + query + ") TO " + SqlText.literal(folder.resolve(file).toString());
  }

  private static JsonNode run(String sql) throws Exception {
    List<SegmentFile> segments =
        List.of(new SegmentFile("old", "0.parquet"), new SegmentFile("new", "1.parquet"));
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    sandbox.run(
        sandbox.check(sql),
        List.of(
            new TableView("t", COLUMNS, null, segments),
            new TableView("empty", COLUMNS, null, List.of())),
        out);
    return new ObjectMapper().readTree(out.toByteArray());
  }

  private static QueryError failure(String sql) {
    return catchThrowableOfType(QueryException.class, () -> run(sql)).error();
  }

  private static String rows(String sql) throws Exception {
    return text(run(sql).get("rows"));
  }

  private static String names(String sql) throws Exception {
    return text(run(sql).at("/dataSchema/columnNames"));
  }

  private static String text(JsonNode json) {
    return json.toString().replace('"', '\'');
  }
}
