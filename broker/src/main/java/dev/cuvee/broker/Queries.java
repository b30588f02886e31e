package dev.cuvee.broker;

import dev.cuvee.broker.answers.BoundsMoved;
import dev.cuvee.broker.snapshot.SegmentCache;
import dev.cuvee.broker.snapshot.ShardPruning;
import dev.cuvee.broker.snapshot.Snapshot;
import dev.cuvee.broker.snapshot.Snapshots;
import dev.cuvee.broker.sql.Deadline;
import dev.cuvee.broker.sql.EqualityFilters;
import dev.cuvee.broker.sql.SegmentRanges;
import dev.cuvee.broker.sql.Select;
import dev.cuvee.broker.syntax.QueryException;
import dev.cuvee.broker.view.TableView;
import dev.cuvee.broker.worker.Worker;
import dev.cuvee.broker.worker.WorkerPool;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Takes a query from its text to its answer. */
final class Queries {
  private final Snapshots snapshots;
  private final SegmentCache cache;
  private final WorkerPool workers;
  private final Path scratch;

  Queries(Snapshots snapshots, SegmentCache cache, WorkerPool workers, Path scratch) {
    this.snapshots = snapshots;
    this.cache = cache;
    this.workers = workers;
    this.scratch = scratch;
  }

  /**
   * With {@code movesTimeBounds}, a bound inside a rolled-up step is moved to the step's border.
   */
  Answer answer(String sql, boolean movesTimeBounds, Deadline deadline)
      throws QueryException, IOException, InterruptedException {
    return workers.submit(
        deadline,
        worker -> {
          List<String> notes = new ArrayList<>();
          for (String text = sql; ; ) {
            try {
              return answer(worker.check(text, deadline), movesTimeBounds, worker, deadline)
                  .with(notes);
            } catch (BoundsMoved moved) {
              deadline.check();
              text = moved.sql();
              notes.addAll(moved.notes());
            }
          }
        });
  }

  private Answer answer(Select select, boolean movesTimeBounds, Worker worker, Deadline deadline)
      throws QueryException, BoundsMoved, IOException {
    // One snapshot of a table, however many ways the query spells its name.
    Map<String, Snapshot> read = new LinkedHashMap<>();
    Set<String> spellings = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    spellings.addAll(select.tables());
    try (SegmentCache.Lease files = cache.lease()) {
      List<TableView> views = new ArrayList<>();
      for (String spelling : spellings) {
        String table = snapshots.resolve(spelling);
        Snapshot snapshot = read.containsKey(table) ? read.get(table) : snapshots.current(table);
        read.put(table, snapshot);
        Snapshot bounded = TableView.showsStoredRows(spelling) ? snapshot : snapshot.forPruning();
        Snapshot needed = snapshot.without(skippable(select, spelling, bounded, worker, deadline));
        views.add(needed.view(spelling, files.add(needed, deadline), movesTimeBounds));
      }
      List<SegmentRecord> segments =
          read.values().stream().flatMap(snapshot -> snapshot.segments().stream()).toList();
      Path result = Files.createTempFile(scratch, "answer-", ".json");
      try {
        var ran = worker.run(select, views, result, deadline);
        files.checkUnchanged();
        return new Answer(
            result,
            ran,
            List.copyOf(read.keySet()),
            segments.size(),
            (int) views.stream().flatMap(view -> view.segments().stream()).distinct().count(),
            segments.stream().mapToLong(SegmentRecord::getRows).sum(),
            List.of());
      } catch (QueryException | BoundsMoved | RuntimeException e) {
        Files.delete(result);
        throw e;
      }
    }
  }

  private static Set<Integer> skippable(
      Select select, String spelling, Snapshot snapshot, Worker worker, Deadline deadline)
      throws QueryException {
    List<EqualityFilters> mentions =
        select.pins().stream().filter(pins -> pins.table().equalsIgnoreCase(spelling)).toList();
    Set<Integer> positions = new HashSet<>(ShardPruning.skippable(snapshot, mentions));
    for (String name : select.filteredColumns()) {
      List<TableView.Column> alike =
          snapshot.columns().stream()
              .filter(column -> column.name().equalsIgnoreCase(name))
              .toList();
      Optional<SegmentRanges> bounds =
          alike.size() == 1 ? snapshot.bounds(spelling, alike.get(0)) : Optional.empty();
      if (bounds.isPresent()) {
        positions.addAll(worker.skippable(select, bounds.get(), deadline));
      }
    }
    return positions;
  }
}
