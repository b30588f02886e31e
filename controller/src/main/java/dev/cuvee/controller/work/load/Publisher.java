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
import dev.cuvee.controller.state.segments.SegmentRecords;
import dev.cuvee.controller.state.segments.StoredFile;
import dev.cuvee.controller.work.load.LoadDecision.Action;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.time.Interval;
import dev.cuvee.ingest.NewSegment;
import dev.cuvee.ingest.Origin;
import dev.cuvee.proto.LoadedFileRecord;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stores a job's segments, then shows them to readers all at once, or not at all. */
public record Publisher(Catalog catalog, DeepStore store, InstantSource clock) {
  private static final Logger LOG = LoggerFactory.getLogger(Publisher.class);

  /** The decision on each segment, and the segments of the replaced interval, if any. */
  record Result(List<LoadDecision> decisions, List<SegmentRecord> swappedOut) {
    /** The segments that the table did not take. */
    private List<StoredSegment> unused() {
      return decisions.stream()
          .filter(each -> each.action() == Action.UNCHANGED || each.action() == Action.EXPIRED)
          .map(LoadDecision::stored)
          .toList();
    }
  }

  private static final int MAX_ROUNDS = 3;

  /**
   * Stores the segments, and adds them to the table in one transaction.
   *
   * @param table the one that the segments were built for or checked against
   * @param range the interval whose rows the segments replace, if any
   * @param optedOut see {@link StoredSegment#optedOut}
   */
  Result publish(
      TableSnapshot table,
      List<NewSegment> segments,
      @Nullable Interval range,
      @Nullable Boolean optedOut)
      throws IOException {
    List<SegmentRecord> layouts = new ArrayList<>();
    for (NewSegment segment : segments) {
      layouts.add(SegmentRecords.layoutOf(SegmentReader.open(segment.path()), table.config()));
    }
    for (int round = 0; round < MAX_ROUNDS; round++) {
      long sweeps = catalog.table(table.name()).sweeps();
      List<StoredFile> files;
      try {
        files = store.put(table.name(), table.id(), linksTo(segments));
      } catch (IOException e) {
        if (wasSwept(catalog.table(table.name()), sweeps)) {
          continue;
        }
        throw e;
      }
      List<StoredSegment> storedSegments = new ArrayList<>();
      for (int i = 0; i < files.size(); i++) {
        NewSegment segment = segments.get(i);
        SegmentRecord record =
            SegmentRecords.describe(
                    segment.name(), files.get(i), segment.summary(), clock.instant())
                .mergeFrom(layouts.get(i))
                .putAllCustom(segment.origin().properties())
                .build();
        storedSegments.add(new StoredSegment(record, segment.origin(), optedOut, null));
      }
      Optional<Result> result = commit(table, storedSegments, range, sweeps);
      if (result.isPresent()) {
        return result.get();
      }
    }
    throw new ConflictException("Sweeps or erasures kept taking the files for orphans; try again");
  }

  /**
   * The store consumes the files that it is given. It gets links, in case they must be stored
   * again.
   */
  private static List<NewFile> linksTo(List<NewSegment> segments) throws IOException {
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

  /** Commits, and deletes the unused files. Empty if a sweep may have deleted a stored file. */
  private Optional<Result> commit(
      TableSnapshot table,
      List<StoredSegment> storedSegments,
      @Nullable Interval range,
      long sweeps) {
    Optional<Result> result;
    try {
      result =
          catalog.compute(
              tx ->
                  wasSwept(tx.table(table.name()), sweeps)
                      ? Optional.empty()
                      : Optional.of(apply(tx, table, storedSegments, range)));
    } catch (OutcomeUnknownException e) {
      throw e; // The catalog may name the files, so they stay.
    } catch (RuntimeException e) {
      discard(table, storedSegments);
      throw e;
    }
    discard(table, result.map(Result::unused).orElse(storedSegments));
    return result;
  }

  private static Result apply(
      Transaction transaction,
      TableSnapshot builtFor,
      List<StoredSegment> storedSegments,
      @Nullable Interval range) {
    TableSnapshot table = transaction.table(builtFor.name());
    if (!table.id().equals(builtFor.id())) {
      throw new ConflictException(
          "Table " + table.name() + " was dropped and made anew meanwhile; try again");
    }

    if (range != null) {
      return swap(transaction, table, storedSegments, new RangeSwap(table, range));
    }
    LoadPlanner.Result plan = new LoadPlanner(table, transaction.now()).plan(storedSegments);
    if (!plan.conflicts().isEmpty()) {
      throw plan.conflicts().get(0);
    }
    LoadChange.of(table, plan.decisions(), List.of()).applyTo(transaction, table.name());
    return new Result(plan.decisions(), List.of());
  }

  private static Result swap(
      Transaction transaction,
      TableSnapshot table,
      List<StoredSegment> storedSegments,
      RangeSwap swap) {
    List<SegmentRecord> swappedOut = swap.replacedBy(storedSegments);
    List<LoadDecision> decisions =
        new LoadPlanner(table, transaction.now()).planAsNew(storedSegments);
    LoadChange.of(table, decisions, swappedOut).applyTo(transaction, table.name());
    Set<String> uris = new HashSet<>();
    Set<Origin.Content> contents = new HashSet<>();
    for (StoredSegment stored : storedSegments) {
      contents.add(stored.origin().content());
      if (!stored.origin().isUpload()) {
        uris.add(stored.origin().uri());
      }
    }
    // A replaced file that was not loaded again keeps its record, so a rerun cannot bring it back.
    for (LoadedFileRecord old : swap.loadedFilesWithin()) {
      if (uris.contains(old.getUri()) || contents.contains(StoredSegment.originOf(old).content())) {
        new LoadedFiles(transaction, table.name()).forget(old.getId());
      } else {
        new LoadedFiles(transaction, table.name()).put(old.toBuilder().setSuperseded(true).build());
      }
    }
    new Reversal(transaction, table.name()).blockUndoWithin(swap.times());
    return new Result(decisions, swappedOut);
  }

  private void discard(TableSnapshot table, List<StoredSegment> storedSegments) {
    for (StoredSegment stored : storedSegments) {
      try {
        store.delete(table.name(), stored.file());
      } catch (IOException e) {
        LOG.warn("Could not delete the unused file {}", stored.file(), e);
      }
    }
  }
}
