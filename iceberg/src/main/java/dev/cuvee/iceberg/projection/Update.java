package dev.cuvee.iceberg.projection;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Brings Iceberg metadata to one version of a table. It writes manifests, and publishes nothing.
 */
final class Update {
  /** Iceberg refuses metadata whose times go back by more than a minute. */
  private static final long TOLERATED_STEP_MS = 30_000;

  private final TableSnapshot table;
  private final Schema schema;
  private final Projection.Limits limits;
  private final DataFileMaker files;
  private final StoreIO io;
  private final ManifestIndex index;

  /** From this version on, the table had only files that are in place and are read rightly. */
  private final long readableFrom;

  /** The snapshots of earlier versions are dropped. */
  final long offeredFrom;

  /**
   * @param historySince what was superseded by this time is no longer offered
   * @throws InvalidInputException if a reader would misread one of the table's files
   */
  Update(
      TableSnapshot table,
      Instant historySince,
      Projection.Limits limits,
      StoreIO io,
      ManifestIndex index,
      LostHelpers lost) {
    Misreads misreads = new Misreads(table);
    misreads
        .problem()
        .ifPresent(
            problem -> {
              throw new InvalidInputException(problem);
            });
    this.table = table;
    this.limits = limits;
    this.io = io;
    this.index = index;
    schema = ServedSchema.of(table, lost.in(table));
    files = new DataFileMaker(io.store(), table.name(), schema);
    readableFrom = Math.max(table.retiredThroughVersion(), misreads.cleanSinceVersion());
    offeredFrom = Math.max(readableFrom, Steps.versionAt(table, historySince));
  }

  /** The first metadata of a generation, with as much of the table's past as is still readable. */
  Draft begin() throws IOException, BrokenLineException {
    Draft draft = draftOf(Draft.empty(table.id(), location(), schema));
    Step base = Steps.base(table, offeredFrom);
    if (!base.isEmpty()) {
      add(base, draft);
    }
    catchUp(draft, offeredFrom);
    // Now, so that the first merge does not keep a reader waiting.
    index.refresh(draft.table());
    return draft;
  }

  /** Goes on from the metadata of an earlier version, or of the same. */
  Draft goOn(TableMetadata stored, long version) throws IOException, BrokenLineException {
    if (version < readableFrom) {
      throw new BrokenLineException("the table's files since the last load are not all readable");
    } else if (!stored.location().equals(location())) {
      throw new BrokenLineException("the deep store has moved");
    } else if (stored.lastUpdatedMillis() > System.currentTimeMillis() + TOLERATED_STEP_MS) {
      throw new BrokenLineException("the clock was set back");
    }
    Draft draft = draftOf(stored);
    catchUp(draft, version);
    return draft;
  }

  private Draft draftOf(TableMetadata metadata) {
    String generation = table.iceberg().orElseThrow().getGeneration();
    Draft draft = new Draft(metadata, io, MetadataSweep.filePrefix(generation, table.version()));
    draft.setSchema(schema);
    return draft;
  }

  private String location() {
    String file = StoreIO.location(io.store().uri(table.name(), "file"));
    return file.substring(0, file.lastIndexOf('/'));
  }

  private void catchUp(Draft draft, long version) throws IOException, BrokenLineException {
    for (Step step : Steps.after(table, version, limits.separateCommits())) {
      add(step, draft);
    }
    draft.expire(offeredFrom, limits.snapshots());
    checkTotals(draft.current().currentSnapshot());
  }

  private void add(Step step, Draft draft) throws IOException, BrokenLineException {
    List<DataFile> removed =
        step.removed().isEmpty()
            ? List.of()
            : index.find(
                draft.table(), step.removed().stream().map(files::location).collect(toSet()));
    if (removed.size() != step.removed().size()) {
      throw new BrokenLineException("the manifests lack a file of version " + step.version());
    }
    draft.add(step, Lists.transform(step.added(), files::of), removed);
    io.storeIfFull();
  }

  /** Iceberg has added these up from the changes, and the catalog has them from the live files. */
  private void checkTotals(@Nullable Snapshot current) throws BrokenLineException {
    long rows = 0;
    long bytes = 0;
    for (SegmentRecord segment : table.liveSegments()) {
      rows += segment.getRows();
      bytes += segment.getRows() > 0 ? segment.getBytes() : 0;
    }
    if (rows != total(current, SnapshotSummary.TOTAL_RECORDS_PROP)
        || bytes != total(current, SnapshotSummary.TOTAL_FILE_SIZE_PROP)) {
      throw new BrokenLineException("the manifests do not add up to the table's rows and bytes");
    }
  }

  private static long total(@Nullable Snapshot snapshot, String key) {
    return snapshot == null ? 0 : Long.parseLong(snapshot.summary().get(key));
  }
}
