package dev.cuvee.broker.sql;

import dev.cuvee.broker.syntax.QueryError;
import dev.cuvee.broker.syntax.QueryException;
import java.time.Duration;

/** The time that a query has, counted from its arrival. */
public final class Deadline {
  private final long startNanos = System.nanoTime();
  private final Duration allowed;

  public Deadline(Duration allowed) {
    this.allowed = allowed;
  }

  public Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - startNanos);
  }

  public Duration remaining() {
    return allowed.minus(elapsed());
  }

  /** Throws once the time is up. */
  public void check() throws QueryException {
    if (remaining().isNegative()) {
      throw exceeded();
    }
  }

  public QueryException exceeded() {
    return new QueryException(
        QueryError.TIMEOUT,
        "the query did not finish within broker.timeoutMs (%d ms)".formatted(allowed.toMillis()));
  }
}
