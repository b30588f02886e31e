package dev.cuvee.broker.sql;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.cuvee.broker.syntax.SqlText;
import dev.cuvee.broker.view.TableView;
import dev.cuvee.broker.view.TableView.Column;
import dev.cuvee.broker.view.TableView.SegmentFile;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BytesFilterTest {
  private static final TableView TABLE =
      new TableView(
          "t",
          List.of(
              new Column("n", "INTEGER", "NULL"),
              new Column("id", "BLOB", "NULL"),
              new Column("ids", "BLOB[]", "NULL"),
              new Column("code", "VARCHAR", "NULL")),
          null,
          List.of(new SegmentFile("only", "0.parquet")));

  @TempDir static Path folder;
  private static Sandbox sandbox;

  @BeforeAll
  static void writeSegment() throws Exception {
    try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
        Statement sql = duckDb.createStatement()) {
      // The third id is the characters of the first one's hex.
      sql.execute(
          """
          COPY (SELECT n, unhex(code) AS id, [unhex(code)] AS ids, code
            FROM (VALUES (10, '00ff'), (20, 'c0de'), (30, '30306666')) t(n, code)) TO %s"""
              .formatted(SqlText.literal(folder.resolve("0.parquet").toString())));
    }
    sandbox = new Sandbox(folder, folder.resolve("spill"), new QueryLimits(128 << 20, 0, 4 << 20));
  }

  @AfterAll
  static void close() throws Exception {
    sandbox.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          select n from t where id = '00ff'                                            | [[10]]
          select n from t where 'C0DE' = t.id                                          | [[20]]
          select n from t where id <> '00ff'                                           | [[20],[30]]
          select n from t where id in ('00ff', 'c0de')                                 | [[10],[20]]
          select n from t where id not in ('00ff', 'c0de')                             | [[30]]
          select n from t where id between 'c0' and 'c1'                               | [[20]]
          select n from t where id not between 'c0' and 'c1'                           | [[10],[30]]
          select n from t where '00ff' in ids                                          | [[10]]
          select n from t where ids[1] = '00ff'                                        | [[10]]
          select n from t where case id when '00ff' then true end                      | [[10]]
          select n from t group by n having max(id) = 'c0de'                           | [[20]]
          with s as (select n, id as k from t) select n from s where k = '00ff'        | [[10]]
          select n from t where n in (select n from t where id = 'c0de')               | [[20]]
          select n from t where id = unhex('00ff') and code = '00ff'                   | [[10]]
          select n from (select n, code as id from t) where id = '00ff' and n = '10'   | [[10]]
          select n from t where n + 0 in ('20', '30') and upper(code) <> 'C0DE'        | [[30]]
          """)
  void hexTextMatchesBytesAndMeansWhatItDidForOtherTypes(String sql, String rows) throws Exception {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    sandbox.run(sandbox.check(sql + " order by n"), List.of(TABLE), out);

    assertThat(new ObjectMapper().readTree(out.toByteArray()).get("rows")).hasToString(rows);
  }
}
