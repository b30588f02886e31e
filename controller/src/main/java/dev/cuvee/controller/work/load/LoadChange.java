package dev.cuvee.controller.work.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cuvee.controller.state.catalog.SegmentMarks;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.TableChange;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.proto.LoadedFileRecord;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SegmentRecordOrBuilder;
import dev.cuvee.proto.TargetRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Turns the decisions of {@link LoadPlanner} into a change to the table. */
final class LoadChange {
  private final TableSnapshot table;
  private final List<SegmentRecord> replaced = new ArrayList<>();
  private final List<SegmentRecord> added = new ArrayList<>();
  private final List<SegmentRecord> remarked = new ArrayList<>();
  private final List<LoadedFileRecord> sources = new ArrayList<>();
  private final List<TargetRecord> staged = new ArrayList<>();

  private LoadChange(TableSnapshot table) {
    this.table = table;
  }

  /** {@code swappedOut} are the segments of an interval that the loads replace. */
  static TableChange of(
      TableSnapshot table, List<LoadDecision> loads, List<SegmentRecord> swappedOut) {
    LoadChange change = new LoadChange(table);
    change.replaced.addAll(swappedOut);
    for (LoadDecision load : loads) {
      switch (load.action()) {
        case ADDED, REPLACED -> change.add(load);
        case STAGED -> change.stage(load);
        case UNCHANGED, EXPIRED -> change.updateEarlier(load);
      }
    }
    LoadedCurrencies.check(table, change.sources);
    return new TableChange(
        SegmentSwap.publish(change.replaced, change.added),
        change.remarked,
        change.sources,
        change.staged,
        /* purges= */ false);
  }

  private void add(LoadDecision load) {
    SegmentRecord.Builder segment = segmentOf(load);
    LoadedFileRecord earlier = load.earlier();
    if (earlier != null) {
      SegmentRecord old = table.segment(earlier.getSegmentFile()).orElseThrow();
      replaced.add(old);
      segment.setMadeFromOthers(old.getMadeFromOthers());
      if (load.arrival().optedOut() == null) {
        SegmentMarks.setOptedOut(segment, SegmentMarks.isOptedOut(old));
      }
      if (earlier.getSha256().equals(load.arrival().origin().sha256())) {
        // These are no new rows, so a purge that is under way must still cover them.
        segment.setFirstVersion(old.getFirstVersion());
      }
    }
    added.add(segment.build());
    sources.add(source(load, segment));
  }

  private void stage(LoadDecision load) {
    SegmentRecord.Builder segment = segmentOf(load);
    staged.add(
        TargetRecord.newBuilder().setSegment(segment).setLoadedFile(source(load, segment)).build());
  }

  /** A file that the table has already may have moved, or been opted out of merging. */
  private void updateEarlier(LoadDecision load) {
    LoadedFileRecord earlier = load.earlier();
    if (earlier == null) {
      return;
    }
    Boolean optedOut = load.arrival().optedOut();
    if (optedOut != null && table.isLive(earlier.getSegmentFile())) {
      SegmentRecord.Builder own = table.segment(earlier.getSegmentFile()).orElseThrow().toBuilder();
      SegmentMarks.setOptedOut(own, optedOut);
      remarked.add(own.build());
    }
    LoadedFileRecord updated = locate(earlier.toBuilder(), load).build();
    if (!updated.equals(earlier)) {
      sources.add(updated);
    }
  }

  /** A stored file's name is never reused, so an id that is made from it is unique. */
  private static SegmentRecord.Builder segmentOf(LoadDecision load) {
    SegmentRecord arrived = load.arrival().segment();
    String sourceId = UUID.nameUUIDFromBytes(arrived.getFile().getBytes(UTF_8)).toString();
    SegmentRecord.Builder segment =
        arrived.toBuilder().setName(load.name()).setLoadedFileId(sourceId);
    SegmentMarks.setOptedOut(segment, Boolean.TRUE.equals(load.arrival().optedOut()));
    return segment;
  }

  private static LoadedFileRecord source(LoadDecision load, SegmentRecordOrBuilder segment) {
    LoadedFileRecord.Builder source =
        LoadedFileRecord.newBuilder()
            .setId(segment.getLoadedFileId())
            .setSha256(load.arrival().origin().sha256())
            .putAllCurrencies(load.arrival().origin().currencies())
            .setSegmentName(segment.getName())
            .setSegmentFile(segment.getFile())
            .setRows(segment.getRows())
            .setLoadedMs(segment.getCreationMs());
    if (segment.hasStartMs()) {
      source.setStartMs(segment.getStartMs()).setEndMs(segment.getEndMs());
    }
    return locate(source, load).build();
  }

  /** Sets where the file lies, and which version of it a folder task saw there. */
  private static LoadedFileRecord.Builder locate(
      LoadedFileRecord.Builder source, LoadDecision load) {
    if (!source.getUri().equals(load.uri())) {
      source.setUri(load.uri()).clearFileVersion().clearReadWith();
    }
    StoredSegment.Sighting sighting = load.arrival().sighting();
    if (sighting != null && load.uri().equals(load.arrival().origin().uri())) {
      source.setFileVersion(sighting.file().version()).setReadWith(sighting.readWith());
    }
    return source;
  }
}
