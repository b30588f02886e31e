package dev.cuvee.controller.upkeep.undo;

import dev.cuvee.controller.state.catalog.History;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.UndoBlockers;
import dev.cuvee.controller.upkeep.undo.UndoReport.Kept;
import dev.cuvee.controller.upkeep.undo.UndoReport.Size;
import dev.cuvee.controller.upkeep.undo.UndoReport.TableChange;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SegmentRef;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Works out, for one table, which replacements of some tasks can be undone and which segments then
 * return. A segment that one of them made and another consumed does not return, so its file need
 * not exist any more.
 */
final class TablePlan {
  private final TableSnapshot table;
  private final InputFiles files;
  private final UndoBlockers blockers;
  private final Map<String, LineageEntry> consumers = new HashMap<>();
  private final Map<String, LineageEntry> entriesById = new LinkedHashMap<>();
  private final Set<String> outputFiles = new HashSet<>();
  private final List<Kept> kept = new ArrayList<>();

  TablePlan(TableSnapshot table, Set<String> tasks, InputFiles files) {
    this.table = table;
    this.files = files;
    blockers = new UndoBlockers(table);
    table
        .replacements()
        .filter(entry -> tasks.contains(History.taskOf(entry)))
        .forEach(entry -> entriesById.put(entry.getId(), entry));
    entries()
        .forEach(entry -> entry.getToList().forEach(output -> outputFiles.add(output.getFile())));
    table.replacements().forEach(this::noteConsumer);
    // Keeping one entry may force its neighbours to be kept too, so repeat until nothing changes.
    for (int before = -1; before != kept.size(); ) {
      before = kept.size();
      Set<String> returningNames = new HashSet<>();
      for (LineageEntry entry : List.copyOf(entries())) {
        whyKept(entry, returningNames).ifPresent(reason -> keep(entry, reason));
      }
    }
  }

  TableSnapshot table() {
    return table;
  }

  /** The replacements to take back. */
  Collection<LineageEntry> entries() {
    return entriesById.values();
  }

  List<Kept> kept() {
    return kept;
  }

  List<SegmentRecord> returning() {
    return entries().stream().flatMap(entry -> returning(entry).stream()).toList();
  }

  List<SegmentRecord> returning(LineageEntry entry) {
    return returningRefs(entry).stream()
        .flatMap(input -> files.record(table, entry, input.getFile()).stream())
        .toList();
  }

  TableChange change() {
    List<SegmentRecord> removed =
        outputFiles.stream().flatMap(file -> table.liveSegment(file).stream()).toList();
    return new TableChange(table.name(), entries().size(), sizeOf(removed), sizeOf(returning()));
  }

  private void noteConsumer(LineageEntry entry) {
    for (SegmentRef input : entry.getFromList()) {
      if (outputFiles.contains(input.getFile())) {
        consumers.put(input.getFile(), entry);
      }
    }
  }

  private List<SegmentRef> returningRefs(LineageEntry entry) {
    return entry.getFromList().stream().filter(in -> !outputFiles.contains(in.getFile())).toList();
  }

  private void keep(LineageEntry entry, String reason) {
    entriesById.remove(entry.getId());
    entry.getToList().forEach(output -> outputFiles.remove(output.getFile()));
    kept.add(new Kept(table.name(), entry.getSubtask(), reason));
  }

  private Optional<String> whyKept(LineageEntry entry, Set<String> returningNames) {
    List<SegmentRecord> returning = returning(entry);
    return entry.getToList().stream()
        .flatMap(output -> whyOutputIsGone(output).stream())
        .findFirst()
        .or(() -> blockers.whyBlocked(entry, returning, outputFiles::contains))
        .or(() -> whyInputIsGone(entry))
        .or(() -> whyNameIsTaken(returning, returningNames));
  }

  private Optional<String> whyOutputIsGone(SegmentRef output) {
    LineageEntry consumer = consumers.get(output.getFile());
    if (table.isLive(output.getFile())
        || (consumer != null && entriesById.containsKey(consumer.getId()))) {
      return Optional.empty();
    }
    String fate;
    if (consumer == null) {
      fate = "has since been deleted or overwritten, or has expired";
    } else if (consumer.getSubtask().isEmpty()) {
      fate = "was replaced by lineage entry %s; revert that first".formatted(consumer.getId());
    } else {
      fate = "went into %s, which cannot be undone".formatted(consumer.getSubtask());
    }
    return Optional.of("Segment " + output.getName() + " " + fate);
  }

  private Optional<String> whyInputIsGone(LineageEntry entry) {
    return returningRefs(entry).stream()
        .filter(input -> files.record(table, entry, input.getFile()).isEmpty())
        .findFirst()
        .map(
            input ->
                "Segment %s is no longer in the table or in Deleted_Segments, or is damaged"
                    .formatted(input.getName()));
  }

  private static Optional<String> whyNameIsTaken(List<SegmentRecord> returning, Set<String> names) {
    for (SegmentRecord segment : returning) {
      if (!names.add(segment.getName())) {
        return Optional.of("Two segments named %s would return".formatted(segment.getName()));
      }
    }
    return Optional.empty();
  }

  private static Size sizeOf(List<SegmentRecord> segments) {
    return new Size(
        segments.size(),
        segments.stream().mapToLong(SegmentRecord::getRows).sum(),
        segments.stream().mapToLong(SegmentRecord::getBytes).sum());
  }
}
