package dev.cuvee.benchmarks.check;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cuvee.benchmarks.data.DataCache;
import dev.cuvee.benchmarks.engine.Duck;
import dev.cuvee.benchmarks.workload.Workload;
import dev.cuvee.benchmarks.workload.Workloads;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AnswerTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"concat", "sorted", "rollup", "rollup-kept"})
  void acceptsTheRightRows(String workload) {
    assertThatCode(() -> check(workload, "FROM answer")).doesNotThrowAnyException();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          concat | FROM answer OFFSET 1 | rows and hash
          concat | SELECT * REPLACE (bytes AS clicks, clicks AS bytes) FROM answer | rows and hash
          concat | SELECT * REPLACE (revenue + 1e-9 AS revenue) FROM answer | rows and hash
          concat | SELECT * REPLACE (lead(ts, 1, ts) OVER () AS ts) FROM answer | rows and hash
          rollup | SELECT * REPLACE (revenue + 0.01 AS revenue) FROM answer | rows and hash
          rollup | SELECT *, 'kept' AS page FROM answer | values left in page
          rollup-kept | SELECT * REPLACE ("$rows" + 1 AS "$rows") FROM answer | rows and hash
          rollup-kept | SELECT * REPLACE (NULL::BIGINT AS "bytes$min") FROM answer | rows and hash
          sorted | FROM answer ORDER BY page, ts DESC | rows out of order
          """)
  void refusesWrongRows(String workload, String output, String reason) {
    assertThatThrownBy(() -> check(workload, output))
        .isInstanceOf(WrongResultException.class)
        .hasMessageStartingWith(reason);
  }

  @Test
  void acceptsNullsWhereTheRowImpliesAHelper() {
    String output =
        """
        SELECT * REPLACE (nullif("$rows", 1) AS "$rows", NULL::BIGINT AS "bytes$count",
          nullif("bytes$min", bytes) AS "bytes$min") FROM answer""";
    assertThatCode(() -> check("rollup-kept", output)).doesNotThrowAnyException();
  }

  private void check(String name, String outputSql) throws Exception {
    Workload workload =
        Stream.concat(Workloads.CORE.stream(), Workloads.ANSWERS.stream())
            .filter(candidate -> candidate.name().equals(name))
            .findFirst()
            .orElseThrow()
            .vary(0.001, 7);
    Path input = folder.resolve("input.parquet");
    Path output = folder.resolve("output.parquet");
    try (Duck duck = Duck.open(folder)) {
      List<Path> csv = new DataCache(folder).csv(workload.data());
      duck.execute("CREATE VIEW input AS FROM " + Duck.read(csv, workload.config("events")));
      duck.execute("CREATE VIEW answer AS " + workload.sql());
      duck.execute("COPY (FROM input) TO '" + input + "'");
      duck.execute("COPY (" + outputSql + ") TO '" + output + "'");
    }
    new Answer(workload, List.of(input), folder).check(List.of(output));
  }
}
