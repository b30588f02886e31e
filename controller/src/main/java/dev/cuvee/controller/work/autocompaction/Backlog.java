package dev.cuvee.controller.work.autocompaction;

import static java.util.stream.Collectors.groupingBy;

import dev.cuvee.controller.queue.tasks.TaskPolicy;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.ConflictException;
import dev.cuvee.controller.state.catalog.StoredDefinition;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.work.compaction.Chunk;
import dev.cuvee.controller.work.compaction.CompactionStatus;
import dev.cuvee.controller.work.compaction.Compactions;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.time.Interval;
import dev.cuvee.proto.SegmentRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * A table's chunks, oldest first, by what automatic compaction does with them. It follows from the
 * catalog alone, so a new leader finds the same.
 *
 * @param awaiting those with a segment that has not been through the config's spec
 * @param skipped like those, but too new, too large or withheld, or waiting after a failure
 * @param problem the failure of the newest chunk that waits after one, or why the config does not
 *     suit the table
 * @param withheld the reason of the newest chunk that is withheld
 */
public record Backlog(
    List<Chunk> awaiting,
    List<Chunk> compacted,
    List<Chunk> skipped,
    Optional<String> problem,
    Optional<String> withheld) {
  public static final Backlog EMPTY =
      new Backlog(List.of(), List.of(), List.of(), Optional.empty(), Optional.empty());

  private static final Duration FIRST_BACK_OFF = Duration.ofMinutes(1);

  public static Backlog of(CatalogState state, StoredDefinition<AutoConfig> stored, Instant now) {
    try {
      AutoConfig config = stored.get();
      return state
          .findTable(config.table())
          .map(table -> classify(table, config, finishedTasks(state, config), now))
          .orElse(EMPTY);
    } catch (InvalidInputException | ConflictException unsuited) {
      Optional<String> problem = Optional.ofNullable(unsuited.getMessage());
      return new Backlog(List.of(), List.of(), List.of(), problem, Optional.empty());
    }
  }

  private static Backlog classify(
      TableSnapshot table,
      AutoConfig config,
      Map<Interval, List<CompactionStatus>> finished,
      Instant now) {
    config.spec().checkAgainst(table);
    List<Chunk> chunks = Chunk.of(config.spec(), table.liveSegments());
    if (chunks.isEmpty()) {
      return EMPTY;
    }
    long cutoffMs = config.cutoffMs(chunks.get(chunks.size() - 1).interval().endMs());
    List<Chunk> awaiting = new ArrayList<>();
    List<Chunk> compacted = new ArrayList<>();
    List<Chunk> skipped = new ArrayList<>();
    Optional<String> problem = Optional.empty();
    Optional<String> withheld = Optional.empty();
    for (Chunk chunk : chunks) {
      if (chunk.segments().stream().allMatch(config.spec()::hasShaped)) {
        compacted.add(chunk);
      } else if (chunk.interval().endMs() > cutoffMs || bytes(chunk) > config.maxChunkBytes()) {
        skipped.add(chunk);
      } else if (chunk.whyWithheld(table).isPresent()) {
        skipped.add(chunk);
        withheld = chunk.whyWithheld(table).map(reason -> chunk.interval() + ": " + reason);
      } else {
        List<CompactionStatus> tries =
            failedTries(chunk, finished.getOrDefault(chunk.interval(), List.of()));
        if (isBackingOff(tries, now)) {
          skipped.add(chunk);
          problem = Optional.of(chunk.interval() + ": " + tries.get(0).errorMsg());
        } else {
          awaiting.add(chunk);
        }
      }
    }
    return new Backlog(awaiting, compacted, skipped, problem, withheld);
  }

  public static long bytes(Chunk chunk) {
    return chunk.segments().stream().mapToLong(SegmentRecord::getBytes).sum();
  }

  /** The automatic tasks of this spec that are over, newest first. */
  private static Map<Interval, List<CompactionStatus>> finishedTasks(
      CatalogState state, AutoConfig config) {
    return Compactions.tasks(state).stream()
        .filter(task -> task.task().isFinished() && task.isAutomatic())
        .filter(task -> task.dataSource().equals(config.table()) && task.interval() != null)
        .filter(task -> task.fingerprint().equals(config.spec().fingerprint()))
        .collect(groupingBy(task -> Objects.requireNonNull(task.interval())));
  }

  /** The tasks that began after the chunk last changed, and so cannot have compacted it. */
  private static List<CompactionStatus> failedTries(Chunk chunk, List<CompactionStatus> finished) {
    long changedVersion =
        chunk.segments().stream().mapToLong(SegmentRecord::getAddedVersion).max().orElse(0);
    return finished.stream().filter(task -> task.startVersion() >= changedVersion).toList();
  }

  private static boolean isBackingOff(List<CompactionStatus> tries, Instant now) {
    if (tries.isEmpty()) {
      return false;
    }
    long endedMs = Math.max(tries.get(0).createdMs(), tries.get(0).task().lastFinishMs());
    long waitMs = TaskPolicy.backOff(FIRST_BACK_OFF, tries.size()).toMillis();
    // An end far in the future was stamped by a clock that ran ahead, and must not prolong the
    // wait.
    return Math.abs(now.toEpochMilli() - endedMs) < waitMs;
  }
}
