package dev.cuvee.controller.catalog;

import java.time.Instant;
import java.util.Map;

/** Derives a task type's watermarks, as milliseconds by level, from a table. */
@FunctionalInterface
public interface WatermarkSource {
  Map<String, Long> watermarks(String taskType, TableSnapshot table, Instant now);
}
