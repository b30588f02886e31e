package dev.cuvee.iceberg.attached;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.segments.SegmentRecords;
import dev.cuvee.controller.state.segments.StoredFile;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.iceberg.maintain.Batch;
import dev.cuvee.iceberg.maintain.Listing;
import dev.cuvee.iceberg.maintain.LiveFile;
import dev.cuvee.iceberg.maintain.Plan;
import dev.cuvee.iceberg.maintain.Planner;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.iceberg.DeleteFile;

/** An attached table as it was last seen, with the work that it needed then. */
final class Mirror {
  final Listing listing;
  final Plan plan;
  final Attachment attachment;
  final Instant seenAt;
  final long configVersion;
  private final Supplier<Map<String, Batch>> batches;
  private final Supplier<Set<String>> deleteLocations;
  private final Supplier<List<SegmentRecord>> segments;

  Mirror(TableSnapshot table, Attachment attachment, Listing listing, Instant now) {
    this.listing = listing;
    this.attachment = attachment;
    RangeSet<Long> held = TreeRangeSet.create();
    table
        .holds()
        .forEach(
            hold ->
                hold.getHeldList()
                    .forEach(span -> held.add(Range.closed(span.getFirstMs(), span.getLastMs()))));
    plan = Planner.plan(listing, attachment.policy(), held, now);
    seenAt = now;
    configVersion = table.configVersion();
    batches = Suppliers.memoize(() -> Maps.uniqueIndex(plan.batches(), Batch::id));
    deleteLocations =
        Suppliers.memoize(
            () -> listing.deletes().stream().map(DeleteFile::location).collect(toSet()));
    segments =
        Suppliers.memoize(() -> listing.files().values().stream().map(this::segmentOf).toList());
  }

  /** By id, in the plan's order. */
  Map<String, Batch> batches() {
    return batches.get();
  }

  boolean hasFile(String location) {
    return listing.files().containsKey(location) || deleteLocations.get().contains(location);
  }

  /** Its version changes with the files and the config, and fits a JavaScript number. */
  TableSnapshot viewOf(TableSnapshot table) {
    return table.mirroring(
        segments.get(), (listing.snapshotId() + configVersion) & 0xFFFF_FFFF_FFFFL);
  }

  SegmentRecord segmentOf(LiveFile file) {
    String folder = listing.table().location() + "/";
    String name =
        file.location().startsWith(folder)
            ? file.location().substring(folder.length())
            : file.location();
    SegmentSummary summary =
        new SegmentSummary(new Ledger(file.rows(), Map.of()), file.time(), Map.of());
    return SegmentRecords.describe(
            name, new StoredFile(file.location(), file.bytes(), 0), summary, seenAt)
        .build();
  }
}
