package dev.cuvee.controller.api.console;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.cuvee.controller.advice.health.ConfigProblems;
import dev.cuvee.controller.advice.health.TableHealth;
import dev.cuvee.controller.api.attached.Attachments;
import dev.cuvee.controller.queue.tasks.ParkedWork;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.ToIntFunction;

/** Tables in a few figures each. A table's segments are walked only when they have changed. */
final class TableSummaries {
  /** A table's health changes with time alone, as its buckets fall due. */
  private static final Duration CACHE_LIFE = Duration.ofMinutes(1);

  /**
   * One table.
   *
   * @param attached whether its files are in another catalog
   * @param stamp changes whenever the live segments or the config do
   * @param levels the live segments of each level that has some
   * @param configProblems the stored settings that this release cannot use
   */
  record Summary(
      String name,
      boolean attached,
      String stamp,
      List<Block> levels,
      long savedRows,
      long savedBytes,
      @JsonUnwrapped Advice advice,
      List<String> configProblems,
      @JsonUnwrapped Pending pending) {}

  /**
   * What the health check found.
   *
   * @param illSized the segments that the table's health finds too small or too large
   * @param addedKeys the merge settings that the advice is to add
   */
  record Advice(long illSized, String advice, Map<String, String> addedKeys) {}

  /**
   * What waits for a person or a minion.
   *
   * @param parked the subtasks that failed for good
   * @param holds the undone tasks whose times are kept from merging
   */
  record Pending(int quarantined, int parked, int holds, int openSubtasks) {}

  private record Survey(List<Block> levels, Advice advice) {}

  private final Attachments attachments;
  private final InstantSource clock;
  private final Cache<String, Survey> surveysByStamp =
      CacheBuilder.newBuilder().expireAfterWrite(CACHE_LIFE).build();

  TableSummaries(Attachments attachments, InstantSource clock) {
    this.attachments = attachments;
    this.clock = clock;
  }

  List<Summary> all(CatalogState state) {
    ToIntFunction<TableSnapshot> parked = ParkedWork.counter(state);
    return state.tables().stream()
        .map(table -> of(state, table, parked.applyAsInt(table)))
        .toList();
  }

  Summary of(CatalogState state, TableSnapshot table) {
    return of(state, table, ParkedWork.of(state, table).size());
  }

  private Summary of(CatalogState state, TableSnapshot stored, int parked) {
    TableSnapshot table = attachments.lastSeen(stored);
    String stamp = table.id() + ":" + table.version();
    Survey survey = surveysByStamp.asMap().computeIfAbsent(stamp, absent -> survey(table));
    return new Summary(
        table.name(),
        table.isAttached(),
        stamp,
        survey.levels(),
        table.saving().getRows(),
        table.saving().getBytes(),
        survey.advice(),
        ConfigProblems.of(state, table),
        new Pending(
            table.quarantined().size(),
            parked,
            table.holds().size(),
            (int) state.openSubtasks(table).count()));
  }

  private Survey survey(TableSnapshot table) {
    Map<String, Block> byLevel = new HashMap<>();
    table.liveSegments().stream()
        .map(Block::of)
        .forEach(block -> byLevel.merge(block.level(), block, Block::plus));
    TableHealth health = attachments.health(table, OptionalLong.empty(), clock.instant());
    return new Survey(
        byLevel.values().stream().sorted(Comparator.comparing(Block::level)).toList(),
        new Advice(
            health.ranges().stream().mapToLong(TableHealth.Range::segments).sum(),
            health.advice(),
            health.addedKeys()));
  }
}
