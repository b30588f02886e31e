package dev.cuvee.controller.work.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cuvee.controller.state.catalog.SegmentMarks;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.TableChange;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.LoadedFileRecord;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SegmentRecordOrBuilder;
import dev.cuvee.proto.TargetRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Turns the decisions of {@link LoadPlanner} into a change to the table. */
final class LoadChange {
  private final TableSnapshot table;
  private final List<SegmentRecord> replaced = new ArrayList<>();
  private final List<SegmentRecord> added = new ArrayList<>();
  private final List<SegmentRecord> updated = new ArrayList<>();
  private final List<LoadedFileRecord> loadedFiles = new ArrayList<>();
  private final List<TargetRecord> staged = new ArrayList<>();

  private LoadChange(TableSnapshot table) {
    this.table = table;
  }

  /** {@code swappedOut} are the segments of the interval that is being replaced, if any. */
  static TableChange of(
      TableSnapshot table, List<LoadDecision> decisions, List<SegmentRecord> swappedOut) {
    LoadChange change = new LoadChange(table);
    change.replaced.addAll(swappedOut);
    for (LoadDecision decision : decisions) {
      switch (decision.action()) {
        case ADDED, REPLACED -> change.add(decision);
        case STAGED -> change.stage(decision);
        case UNCHANGED, EXPIRED -> change.updateEarlier(decision);
      }
    }
    change.checkCurrencies();
    return new TableChange(
        SegmentSwap.publish(change.replaced, change.added),
        change.updated,
        change.loadedFiles,
        change.staged,
        /* purges= */ false);
  }

  private void add(LoadDecision decision) {
    SegmentRecord.Builder segment = segmentOf(decision);
    LoadedFileRecord earlier = decision.earlier();
    if (earlier != null) {
      SegmentRecord old = table.segment(earlier.getSegmentFile()).orElseThrow();
      replaced.add(old);
      segment.setMadeFromOthers(old.getMadeFromOthers());
      if (decision.stored().optedOut() == null) {
        SegmentMarks.setOptedOut(segment, SegmentMarks.isOptedOut(old));
      }
      if (earlier.getSha256().equals(decision.stored().origin().sha256())) {
        // The rows are not new, so a purge that is under way must still cover them.
        segment.setFirstVersion(old.getFirstVersion());
      }
    }
    added.add(segment.build());
    loadedFiles.add(loadedFileOf(decision, segment));
  }

  private void stage(LoadDecision decision) {
    SegmentRecord.Builder segment = segmentOf(decision);
    staged.add(
        TargetRecord.newBuilder()
            .setSegment(segment)
            .setLoadedFile(loadedFileOf(decision, segment))
            .build());
  }

  /** A file that the table has already may have moved, or been opted out of merging. */
  private void updateEarlier(LoadDecision decision) {
    LoadedFileRecord earlier = decision.earlier();
    if (earlier == null) {
      return;
    }
    Boolean optedOut = decision.stored().optedOut();
    if (optedOut != null && table.isLive(earlier.getSegmentFile())) {
      SegmentRecord.Builder own = table.segment(earlier.getSegmentFile()).orElseThrow().toBuilder();
      SegmentMarks.setOptedOut(own, optedOut);
      updated.add(own.build());
    }
    LoadedFileRecord moved = withLocation(earlier.toBuilder(), decision).build();
    if (!moved.equals(earlier)) {
      loadedFiles.add(moved);
    }
  }

  /** A stored file's name is never reused, so an id that is made from it is unique. */
  private static SegmentRecord.Builder segmentOf(LoadDecision decision) {
    SegmentRecord record = decision.stored().segment();
    String fileId = UUID.nameUUIDFromBytes(record.getFile().getBytes(UTF_8)).toString();
    SegmentRecord.Builder segment =
        record.toBuilder().setName(decision.name()).setLoadedFileId(fileId);
    SegmentMarks.setOptedOut(segment, Boolean.TRUE.equals(decision.stored().optedOut()));
    return segment;
  }

  private static LoadedFileRecord loadedFileOf(
      LoadDecision decision, SegmentRecordOrBuilder segment) {
    LoadedFileRecord.Builder loaded =
        LoadedFileRecord.newBuilder()
            .setId(segment.getLoadedFileId())
            .setSha256(decision.stored().origin().sha256())
            .putAllCurrencies(decision.stored().origin().currencies())
            .setSegmentName(segment.getName())
            .setSegmentFile(segment.getFile())
            .setRows(segment.getRows())
            .setLoadedMs(segment.getCreationMs());
    if (segment.hasStartMs()) {
      loaded.setStartMs(segment.getStartMs()).setEndMs(segment.getEndMs());
    }
    return withLocation(loaded, decision).build();
  }

  /** Sets where the file lies, and which version of it a folder task saw there. */
  private static LoadedFileRecord.Builder withLocation(
      LoadedFileRecord.Builder loaded, LoadDecision decision) {
    if (!loaded.getUri().equals(decision.uri())) {
      loaded.setUri(decision.uri()).clearFileVersion().clearReadWith();
    }
    StoredSegment.Listing listing = decision.stored().listing();
    if (listing != null && decision.uri().equals(decision.stored().origin().uri())) {
      loaded.setFileVersion(listing.file().version()).setReadWith(listing.readWith());
    }
    return loaded;
  }

  /**
   * Refuses a file whose amounts are in another currency than those of the table's other files. A
   * table that declares its currencies has checked each file against those instead.
   */
  private void checkCurrencies() {
    if (table.config().ingestion().currencies() != null
        || loadedFiles.stream().allMatch(loaded -> loaded.getCurrenciesCount() == 0)) {
      return;
    }
    Map<String, String> signs = new HashMap<>();
    table.loadedFiles().stream()
        .filter(loaded -> !loaded.getSuperseded())
        .forEach(loaded -> signs.putAll(loaded.getCurrenciesMap()));
    for (LoadedFileRecord loaded : loadedFiles) {
      for (Map.Entry<String, String> column : loaded.getCurrenciesMap().entrySet()) {
        String expected = signs.computeIfAbsent(column.getKey(), name -> column.getValue());
        if (!expected.equals(column.getValue())) {
          throw new InvalidInputException(
              "%s: column '%s' is in %s, and other files of the table have it in %s; convert the amounts, or if all are being replaced, name the new sign in ingestionConfig.currencies"
                  .formatted(loaded.getUri(), column.getKey(), column.getValue(), expected));
        }
      }
    }
  }
}
