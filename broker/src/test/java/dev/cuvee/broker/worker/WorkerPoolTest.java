package dev.cuvee.broker.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.cuvee.broker.answers.BoundsMoved;
import dev.cuvee.broker.sql.Deadline;
import dev.cuvee.broker.sql.QueryLimits;
import dev.cuvee.broker.syntax.QueryError;
import dev.cuvee.broker.syntax.QueryException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class WorkerPoolTest {
  private static final Duration AMPLE = Duration.ofMinutes(2);

  @TempDir Path segments;
  @TempDir Path scratch;
  private WorkerPool pool;

  @BeforeEach
  void open() {
    pool = new WorkerPool(1, segments, scratch, new QueryLimits(64 << 20, 0, 1 << 20));
  }

  @AfterEach
  void close() {
    pool.close();
  }

  @Test
  void stopsAQueryThatDuckDbCannotInterruptAndServesTheNext() throws Exception {
    assertThat(failure("select sleep_ms(600000)", Duration.ofSeconds(2)))
        .isEqualTo(QueryError.TIMEOUT);
    assertThat(ProcessHandle.current().children()).isEmpty();
    assertThat(rows("from range(3)", AMPLE)).isEqualTo(3);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void stopsAQueryWhoseMemoryDuckDbDoesNotCount() {
    assertThat(failure("select strlen(repeat('x', 1500000000))", AMPLE))
        .isEqualTo(QueryError.RESOURCE_LIMIT);
  }

  @Test
  void keepsAWorkerThroughMistakesUntilItGoesUnused() throws Exception {
    assertThat(failure("selec", AMPLE)).isEqualTo(QueryError.SQL_PARSING);
    pool.retireUnused();
    assertThat(ProcessHandle.current().children()).hasSize(1);
    pool.retireUnused();
    assertThat(ProcessHandle.current().children()).isEmpty();
    assertThat(scratch).isEmptyDirectory();
  }

  private QueryError failure(String sql, Duration time) {
    return catchThrowableOfType(QueryException.class, () -> rows(sql, time)).error();
  }

  private long rows(String sql, Duration time) throws Exception {
    Deadline deadline = new Deadline(time);
    Path result = Files.createTempFile(segments, "result", ".json");
    return pool.submit(
        deadline,
        worker -> {
          try {
            return worker.run(worker.check(sql, deadline), List.of(), result, deadline);
          } catch (BoundsMoved e) {
            throw new AssertionError(e);
          }
        });
  }
}
