package dev.cuvee.controller.work.load;

import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.ConflictException;
import dev.cuvee.controller.state.catalog.LoadedFiles;
import dev.cuvee.controller.state.catalog.OutcomeUnknownException;
import dev.cuvee.controller.state.catalog.Reversal;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.Transaction;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.deepstore.DeepStore.NewFile;
import dev.cuvee.controller.state.segments.SegmentBounds;
import dev.cuvee.controller.state.segments.SegmentRecords;
import dev.cuvee.controller.state.segments.StoredFile;
import dev.cuvee.controller.work.load.LoadDecision.Action;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.time.Interval;
import dev.cuvee.ingest.NewSegment;
import dev.cuvee.ingest.Origin;
import dev.cuvee.proto.ColumnBounds;
import dev.cuvee.proto.LoadedFileRecord;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stores a job's segments, then shows them to readers all at once, or not at all. */
public final class Publisher {
  private static final Logger LOG = LoggerFactory.getLogger(Publisher.class);

  /** What became of each arrival, and the segments that went with a replaced interval. */
  public record Result(List<LoadDecision> loads, List<SegmentRecord> swappedOut) {}

  private static final int MAX_ROUNDS = 3;

  private final Catalog catalog;
  private final DeepStore store;
  private final InstantSource clock;

  public Publisher(Catalog catalog, DeepStore store, InstantSource clock) {
    this.clock = clock;
    this.catalog = catalog;
    this.store = store;
  }

  /**
   * Stores the segments, and adds them to the table in one transaction.
   *
   * @param table the one that the segments were built for or checked against
   * @param range the interval whose rows the segments replace, if any
   * @param optedOut see {@link StoredSegment#optedOut}
   */
  public Result publish(
      TableSnapshot table,
      List<NewSegment> segments,
      @Nullable Interval range,
      @Nullable Boolean optedOut)
      throws IOException {
    List<Map<String, ColumnBounds>> bounds = new ArrayList<>();
    for (NewSegment segment : segments) {
      bounds.add(SegmentBounds.of(SegmentReader.open(segment.path()), table.config()));
    }
    for (int round = 0; round < MAX_ROUNDS; round++) {
      long sweeps = catalog.table(table.name()).sweeps();
      List<StoredFile> files;
      try {
        files = store.put(table.name(), table.id(), secondNames(segments));
      } catch (IOException e) {
        if (wasSwept(catalog.table(table.name()), sweeps)) {
          continue;
        }
        throw e;
      }
      List<StoredSegment> arrivals = new ArrayList<>();
      for (int i = 0; i < files.size(); i++) {
        arrivals.add(
            arrival(segments.get(i), files.get(i), bounds.get(i), clock.instant(), optedOut));
      }
      Optional<Result> result = enter(table, arrivals, range, sweeps);
      if (result.isPresent()) {
        return result.get();
      }
    }
    throw new ConflictException("Sweeps or erasures kept taking the files for orphans; try again");
  }

  /** The store takes a file away, and a sweep may make it necessary to store the file again. */
  private static List<NewFile> secondNames(List<NewSegment> segments) throws IOException {
    List<NewFile> files = new ArrayList<>();
    for (NewSegment segment : segments) {
      Path link = segment.path().resolveSibling(segment.path().getFileName() + ".link");
      Files.deleteIfExists(link);
      try {
        Files.createLink(link, segment.path());
      } catch (FileSystemException | UnsupportedOperationException noHardLinksHere) {
        Files.copy(segment.path(), link);
      }
      files.add(new NewFile(segment.name(), link));
    }
    return files;
  }

  private static boolean wasSwept(TableSnapshot table, long sweepsBefore) {
    return table.sweeps() != sweepsBefore;
  }

  /** Deletes the files that the table does not take. Empty if a sweep may have taken one. */
  private Optional<Result> enter(
      TableSnapshot table, List<StoredSegment> arrivals, @Nullable Interval range, long sweeps) {
    Optional<Result> result;
    try {
      result =
          catalog.compute(
              tx ->
                  wasSwept(tx.table(table.name()), sweeps)
                      ? Optional.empty()
                      : Optional.of(apply(tx, table, arrivals, range)));
    } catch (OutcomeUnknownException e) {
      throw e; // The catalog may name the files, so they stay.
    } catch (RuntimeException e) {
      arrivals.forEach(arrival -> discard(table, arrival));
      throw e;
    }
    if (result.isEmpty()) {
      arrivals.forEach(arrival -> discard(table, arrival));
      return result;
    }
    for (LoadDecision load : result.get().loads()) {
      if (load.action() == Action.UNCHANGED || load.action() == Action.EXPIRED) {
        discard(table, load.arrival());
      }
    }
    return result;
  }

  private static StoredSegment arrival(
      NewSegment segment,
      StoredFile file,
      Map<String, ColumnBounds> bounds,
      Instant stored,
      @Nullable Boolean optedOut) {
    return new StoredSegment(
        SegmentRecords.describe(segment.name(), file, segment.summary(), stored)
            .putAllBounds(bounds)
            .putAllCustom(segment.origin().properties())
            .build(),
        segment.origin(),
        optedOut);
  }

  private static Result apply(
      Transaction transaction,
      TableSnapshot builtFor,
      List<StoredSegment> arrivals,
      @Nullable Interval range) {
    TableSnapshot table = transaction.table(builtFor.name());
    if (!table.id().equals(builtFor.id())) {
      throw new ConflictException(
          "Table " + table.name() + " was dropped and made anew meanwhile; try again");
    }

    if (range != null) {
      return swap(transaction, table, arrivals, new RangeSwap(table, range));
    }
    List<LoadDecision> loads = LoadPlanner.plan(table, arrivals, transaction.now());
    LoadChange.of(table, loads, List.of()).applyTo(transaction, table.name());
    return new Result(loads, List.of());
  }

  private static Result swap(
      Transaction transaction, TableSnapshot table, List<StoredSegment> arrivals, RangeSwap swap) {
    List<SegmentRecord> swappedOut = swap.replacedBy(arrivals);
    List<LoadDecision> loads = LoadPlanner.planAsNew(table, arrivals, transaction.now());
    LoadChange.of(table, loads, swappedOut).applyTo(transaction, table.name());
    Set<String> uris = new HashSet<>();
    Set<Origin.Content> contents = new HashSet<>();
    for (StoredSegment arrival : arrivals) {
      contents.add(arrival.origin().content());
      if (!arrival.origin().isUpload()) {
        uris.add(arrival.origin().uri());
      }
    }
    for (LoadedFileRecord old : swap.sourcesWithin()) {
      if (uris.contains(old.getUri()) || contents.contains(LoadPlanner.originOf(old).content())) {
        new LoadedFiles(transaction, table.name()).forget(old.getId());
      } else {
        new LoadedFiles(transaction, table.name()).put(old.toBuilder().setSuperseded(true).build());
      }
    }
    new Reversal(transaction, table.name()).blockUndoWithin(swap.times());
    return new Result(loads, swappedOut);
  }

  private void discard(TableSnapshot table, StoredSegment arrival) {
    try {
      store.delete(table.name(), arrival.segment().getFile());
    } catch (IOException e) {
      LOG.warn("Could not delete the unused file {}", arrival.segment().getFile(), e);
    }
  }
}
