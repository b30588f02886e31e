package dev.cuvee.controller.api.attached;

import dev.cuvee.controller.advice.health.TableHealth;
import dev.cuvee.controller.advice.preview.Preview;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.upkeep.retention.RetentionSettings;
import dev.cuvee.controller.upkeep.undo.UndoReport;
import dev.cuvee.controller.upkeep.undo.UndoRequest;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.text.Settings;
import io.grpc.BindableService;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Answers for attached tables. The catalog stores only their configs, so their files are asked for
 * here. A module provides it through {@link java.util.ServiceLoader}. Without one, no table can be
 * attached, and the defaults apply.
 */
public interface Attachments {
  Attachments NONE = new Attachments() {};

  /** Is called once, before the controller listens. */
  interface Provider {
    Attachments create(
        Catalog catalog,
        Settings settings,
        RetentionSettings retention,
        Path tempDir,
        InstantSource clock);
  }

  /** What its task type's executors call. */
  default List<BindableService> services() {
    return List.of();
  }

  /** The settings of each table of a namespace, by the table's own name. */
  default Map<String, Map<String, String>> tablesIn(
      String namespace, Map<String, String> settings) {
    throw absent();
  }

  /** Refuses settings with which the table cannot be reached or maintained. */
  default void tryOut(Map<String, String> settings) throws IOException {
    throw absent();
  }

  /**
   * The table with its files as segments, as they are now. Any other table is returned as it is.
   */
  default TableSnapshot current(TableSnapshot table) throws IOException {
    return table;
  }

  /**
   * As {@link #current}, from memory, so that a page or a scrape never waits for another catalog.
   */
  default TableSnapshot lastSeen(TableSnapshot table) {
    return table;
  }

  /** Of a table that {@link #current} or {@link #lastSeen} has just returned. */
  default TableHealth health(TableSnapshot table, OptionalLong targetRows, Instant now) {
    return TableHealth.of(table, targetRows, now);
  }

  /** For an attached table. Unless they are empty, the settings stand in for its policy. */
  default Preview preview(TableSnapshot table, Map<String, String> settings) throws IOException {
    throw absent();
  }

  /** Empty unless the task is one of those on attached tables. */
  default Optional<UndoReport> undo(UndoRequest request) throws IOException {
    return Optional.empty();
  }

  private static InvalidInputException absent() {
    return new InvalidInputException("This controller lacks the module for attached tables");
  }
}
