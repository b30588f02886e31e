package dev.cuvee.controller.state.catalog;

import java.time.Instant;
import java.util.Map;

/** Derives a task type's watermarks, as milliseconds by level, from a table. */
@FunctionalInterface
public interface WatermarkSource {
  /** The {@code changedFromMs} that asks for watermarks from scratch. */
  long EVERYTHING = Long.MIN_VALUE;

  /**
   * Brings the table's stored watermarks up to date.
   *
   * @param changedFromMs no segment that came or went since they were stored starts earlier
   */
  Map<String, Long> watermarks(
      String taskType, TableSnapshot table, long changedFromMs, Instant now);
}
