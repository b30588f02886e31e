package dev.cuvee.broker.answers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.cuvee.broker.sql.QueryLimits;
import dev.cuvee.broker.sql.Sandbox;
import dev.cuvee.broker.syntax.QueryError;
import dev.cuvee.broker.syntax.QueryException;
import dev.cuvee.broker.view.TableView;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each form gives the loaded rows' answer, with the same names and types, or a refusal that leads
 * to one.
 */
class KeptAnswersTest {
  private static final String NEAREST = "The nearest query that works: ";

  @TempDir static Path folder;
  private static Sandbox sandbox;

  @BeforeAll
  static void rollUp() throws Exception {
    RolledUpLogs.write(folder);
    sandbox =
        new Sandbox(
            folder, folder.resolve("spill"), new QueryLimits(256 << 20, 256 << 20, 256 << 20));
  }

  @AfterAll
  static void close() throws SQLException {
    sandbox.close();
  }

  static Stream<String> answered() {
    return """
        select count(*), count(), count(1), count(ts), count(cpu), count(region), sum(ms), avg(cpu), min(ms), max(cpu) from logs
        select region, count(*) filter (where status >= 500) / count(*), avg((status = 500)::int), sum(status = 500), count_if(status > 300) from logs group by 1
        select sum(case when status = 500 then bytes when region = 'eu' then 1 end), avg(if(region = 'us', cpu, ms)), sum(status) from logs
        select sum(2 * ms + 1), avg(bytes / 1000 - ms), sum(1 - cpu), sum(-ms * status), sum(cpu + 2 * cpu), count(cpu + 1), sum(ms * 0.5) from logs
        select sum(coalesce(cpu, 1) + ms), avg(ifnull(cpu, 0)), min(coalesce(cpu, -1)), max(coalesce(cpu, 1000)), sum(ms::double), sum(ms::decimal(10, 2)) from logs
        select min(5 - ms), max(-2 * cpu), max(round(cpu / 3)), min(case when status = 500 then bytes else ms end), minMaxRange(ms) from logs
        select region, sum(bytes) as bytes from logs group by region having sum(bytes) > 5 and bytes > 5 and count(*) > 1 order by bytes
        select count(*) from logs where region = 'none'
        select count(distinct region), min(region), max(status), bool_or(status = 500), distinctCount(status), string_agg(distinct region order by region) from logs
        select distinct region, ts::date from logs
        select date_trunc('hour', ts) as ts, max(ms) from logs group by all order by ts
        select hour(ts), dayname(ts), strftime(ts, '%Y-%m-%d %H'), extract(dow from ts), count(*) from logs group by all
        select time_bucket(interval 15 minute, ts), avg(ms) from logs where ts >= '2024-11-04' group by 1
        select count(*) from logs where ts >= '2024-11-02 05:00' and ts < '2024-11-04 10:35'
        select count(*) from logs where ts between '2024-11-02 05:00' and '2024-11-03 07:59:59.999' or ts::date = '2024-11-04'
        select count(*) filter (where ts + interval 1 day < '2024-11-04'), sum(if(epoch(ts) >= 1730678400, ms, 0)) from logs
        select date_trunc('day', ts at time zone 'America/New_York'), hour(timezone('Europe/Paris', ts)), sum(bytes) from logs group by all
        select epoch_ms(ts) // 3600000 * 3600000, count(*) from logs group by 1
        select region, status, count(*), grouping(region) from logs group by rollup (region, status)
        select region, sum(count(*)) over (order by region), rank() over (order by avg(ms)) from logs group by 1 qualify rank() over (order by max(ms)) < 3
        with d as (select ts::date as day, sum(bytes) as bytes from logs group by 1) select median(bytes), count(*) from d where bytes > (select min(bytes) from d)
        select region, sum(bytes) from logs group by 1 having sum(bytes) > (select avg(bytes) from logs)
        select n, count(*), sum(ms), avg(w * ms) from (values ('eu', 'Europe', 2), ('asia', 'Asia', 3)) r(k, n, w) left join logs l on l.region = r.k group by 1
        select region, count(*) from logs join (values ('eu'), ('eu'), ('us')) r(region) using (region) group by 1
        select count(*) filter (where region in (select region from logs where status = 500 and ts < '2024-11-03')) from logs
        select k from (values ('eu'), ('asia')) r(k) where exists (select * from logs where region = k)
        select k, (select count(*) from logs where region = k) from (values ('eu'), ('asia')) r(k)
        select count(*) from (values ('eu'), ('asia')) r(k) semi join logs on region = k
        select region from logs where status = 500 except select region from logs where ts < '2024-11-03'
        select 'a', count(*) from logs union all select 'b', max(ms) from logs
        select median(ms), count(distinct who), min(ts) from logs where ts >= '2024-11-05' and ms > 100
        select * from logs where ts > '2024-11-05 20:00:01'
        select who, ms from logs where region = 'new'
        select ts::date as day, median(ms) from logs where day = '2024-11-05' group by 1
        select count(*) from logs a join logs b on a.ms = b.ms where a.ts > '2024-11-05 22:00' and b.ts > '2024-11-05 22:00'
        """
        .lines();
  }

  @ParameterizedTest
  @MethodSource
  void answered(String sql) throws Exception {
    assertAgrees(sql);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      select count(*) from logs where ms > 100                                  | single values of the metric ms
      select ms, count(*) from logs group by all                                | single values of the metric ms
      select count(*) from logs where ms.abs() > 100                            | single values
      select median(ms) from logs                                               | only with --percentiles ms
      select geomean(status) from logs                                          | geomean(...)
      select min(status, 3) from logs                                           | min(...)
      select sum(distinct ms) from logs                                         | sum(DISTINCT
      select sum(ms * ms) from logs                                             | linear
      select sum(cpu::int) from logs                                            | linear
      select max(ms + bytes) from logs                                          | only rises
      select sum(case when ms > 1 then 1 end) from logs                         | metric ms
      select count(distinct who) from logs                                      | values of who
      select count(*) from logs where who = 'u1'                                | values of who
      select region from logs                                                   | must aggregate
      select count(*) from (select region from logs limit 50)                   | must aggregate
      select distinct region, count(*) over () from logs                        | must aggregate
      select count(distinct logs) from logs                                     | single values
      select max(columns('ms')) from logs                                       | single values
      select count(*) from logs where random() < 2                              | random()
      select count(*) from logs a join logs b using (region, status) where hour(a.ts) = 1 and hour(b.ts) = 2 | join of two
      select count(*) from logs l where exists (select 1 from range(9) r(i) where i = l.ms) | metric ms
      select (select sum(l.status)) from logs l                                 | single values
      select count(*) from logs natural join (select 7 as ms)                   | kind of join
      select count(*) from (values (1)) r(k) left join logs on true where region is distinct from 'eu' and ms is null | metric ms
      select min(ts) from logs                                                  | finer than
      select minute(ts), count(*) from logs group by 1                          | finer than
      select (ts at time zone 'Asia/Kolkata')::date, count(*) from logs group by 1 | finer than
      select count(*) from logs where ts <= '2024-11-03'                        | lies inside
      select count(*) from logs where ts = '2024-11-03'                         | finer than
      select * from logs where ms > 5                                           | metric ms
      select * from logs order by ms limit 1                                    | metric ms
      """)
  void refusedWithAQueryThatWorks(String sql, String cause) throws Exception {
    String message = refusal(sql);
    assertThat(message).contains(cause, "Raw rows of logs begin at 2024-11-05T00:00:00Z", NEAREST);
    assertAgrees(message.substring(message.indexOf(NEAREST) + NEAREST.length()));
  }

  @Test
  void theNearestQueryMendsEachUseOfTheTime() {
    assertThat(refusal("select min(ts), max(ts) from logs")).doesNotContain("WHERE");
  }

  @Test
  void aMisspeltColumnIsNamedRatherThanRefused() {
    assertThatThrownBy(() -> run("select regoin from logs", RolledUpLogs.rolledUp(false)))
        .hasMessageContainingAll("UnknownColumnError", "regoin");
  }

  @Test
  void theNearestQueryChangesOnlyWhatIsTooFine() {
    assertThat(
            refusal(
                "select date_trunc('minute', ts), sum(ms) from logs where ts between '2024-11-02 05:10' and '2024-11-04 10:02' group by 1"))
        .contains(
            "SELECT date_trunc('hour', ts), sum(ms)",
            "ts >= '2024-11-02 05:00:00'",
            "ts < '2024-11-04 10:05:00'");
  }

  @Test
  void aSumOfTwoMetricsIsRefusedWhereOnlyOneHadNulls() {
    assertThat(refusal("select sum(cpu + ms) from logs"))
        .contains("coalesce", "Raw rows of logs begin");
  }

  @Test
  void aBoundIsMovedOutwardsIfThatIsAllowed() throws Exception {
    BoundsMoved moved =
        catchThrowableOfType(
            BoundsMoved.class,
            () ->
                run(
                    "select count(*) from logs where ts > '2024-11-02 05:10' and '2024-11-04 10:02' >= ts",
                    RolledUpLogs.rolledUp(true)));
    assertThat(moved.notes()).hasSize(2).anyMatch(note -> note.contains("2024-11-02T05:00:00Z"));
    assertThat(run(moved.sql(), RolledUpLogs.rolledUp(true)))
        .isEqualTo(
            run(
                "select count(*) from logs where ts >= '2024-11-02 05:00' and ts < '2024-11-04 10:05'",
                RolledUpLogs.loaded()));
  }

  @Test
  void aListingNamesEachNumberForWhatItIs() throws Exception {
    JsonNode rows =
        run(
            "select * from logs order by \"ms$max\" desc, ts limit 5",
            RolledUpLogs.rolledUp(false));
    assertThat(rows.at("/dataSchema/columnNames").valueStream().map(JsonNode::asText))
        .containsExactly(
            "bytes$sum",
            "bytes$min",
            "bytes$max",
            "cpu$sum",
            "cpu$min",
            "cpu$max",
            "ms$sum",
            "ms$min",
            "ms$max",
            "region",
            "status",
            "ts",
            "$rows");
    assertThat(rows.at("/rows/0/8").asLong()).isEqualTo(479);
  }

  /** A new version of DuckDB may bring functions that would otherwise pass for plain ones. */
  @Test
  void everyAggregateAndVolatileFunctionIsKnown() throws SQLException {
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duck.createStatement();
        ResultSet names =
            statement.executeQuery(
                """
            WITH RECURSIVE f AS MATERIALIZED (FROM duckdb_functions()), found(name) AS (
              SELECT function_name FROM f WHERE function_type = 'aggregate' OR (stability = 'VOLATILE' AND function_name <> 'error')
              UNION SELECT function_name FROM f, found WHERE function_type = 'macro' AND macro_definition NOT LIKE '%SELECT%'
                AND contains(regexp_replace(' ' || macro_definition, '[^a-z_0-9]*[^a-z_0-9(]|[(]+', '\\0 ', 'g'), ' ' || name || '('))
            FROM found""")) {
      List<String> unknown = new ArrayList<>();
      int seen = 0;
      for (; names.next(); seen++) {
        JsonNode call =
            JsonNodeFactory.instance
                .objectNode()
                .put("class", "FUNCTION")
                .put("function_name", names.getString(1));
        if (!FunctionKinds.isAggregate(call) && !FunctionKinds.isVolatile(call)) {
          unknown.add(names.getString(1));
        }
      }
      assertThat(seen).isGreaterThan(100);
      assertThat(unknown).isEmpty();
    }
  }

  private static String refusal(String sql) {
    QueryException refusal =
        catchThrowableOfType(QueryException.class, () -> run(sql, RolledUpLogs.rolledUp(false)));
    assertThat(refusal).as(sql).isNotNull();
    assertThat(refusal.error()).as(refusal.getMessage()).isEqualTo(QueryError.VALIDATION);
    return refusal.detail();
  }

  private static void assertAgrees(String sql) throws Exception {
    JsonNode expected = run(sql, RolledUpLogs.loaded());
    JsonNode actual = run(sql, RolledUpLogs.rolledUp(false));
    assertThat(actual.get("dataSchema")).as(sql).isEqualTo(expected.get("dataSchema"));
    assertThat(sorted(actual)).as(sql).isEqualTo(sorted(expected));
  }

  private static List<String> sorted(JsonNode answer) {
    return answer
        .get("rows")
        .valueStream()
        .map(
            row ->
                row.valueStream()
                    .map(
                        cell ->
                            cell.isDouble() ? "%.9e".formatted(cell.asDouble()) : cell.toString())
                    .toList()
                    .toString())
        .sorted()
        .toList();
  }

  private static JsonNode run(String sql, TableView view) throws Exception {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    sandbox.run(sandbox.check(sql), List.of(view), out);
    return new ObjectMapper().readTree(out.toByteArray());
  }
}
