package dev.cuvee.proto.client;

import dev.cuvee.proto.AttemptId;
import java.util.Map;
import org.slf4j.MDC;

/** Until it is closed, this thread's log lines say what work they are about. It does not nest. */
public final class LogContext implements AutoCloseable {
  private final Map<String, String> fields;

  private LogContext(Map<String, String> fields) {
    this.fields = fields;
    fields.forEach(MDC::put);
  }

  public static LogContext of(String table, String task) {
    return new LogContext(Map.of("table", table, "task", task));
  }

  public static LogContext of(String table, AttemptId attempt) {
    return new LogContext(
        Map.of(
            "table", table,
            "task", attempt.getTask(),
            "subtask", Integer.toString(attempt.getIndex()),
            "attempt", Integer.toString(attempt.getAttempt())));
  }

  @Override
  public void close() {
    fields.keySet().forEach(MDC::remove);
  }
}
