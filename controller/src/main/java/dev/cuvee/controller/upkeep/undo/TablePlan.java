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
 * Which of some tasks' rewrites can be taken back in one table, and what then returns. A segment
 * that one of them made and another consumed never shows, so it need not exist any more.
 */
final class TablePlan {
  private final TableSnapshot table;
  private final InputFiles files;
  private final UndoBlockers blockers;
  private final Map<String, LineageEntry> consumers = new HashMap<>();
  private final Map<String, LineageEntry> stepsById = new LinkedHashMap<>();
  private final Set<String> outputFiles = new HashSet<>();
  private final List<Kept> kept = new ArrayList<>();

  TablePlan(TableSnapshot table, Set<String> tasks, InputFiles files) {
    this.table = table;
    this.files = files;
    blockers = new UndoBlockers(table);
    table
        .replacements()
        .filter(entry -> tasks.contains(History.taskOf(entry)))
        .forEach(step -> stepsById.put(step.getId(), step));
    steps().forEach(step -> step.getToList().forEach(output -> outputFiles.add(output.getFile())));
    table.replacements().forEach(this::noteConsumer);
    // A step that stays may keep those before and after it too.
    for (int before = -1; before != kept.size(); ) {
      before = kept.size();
      Set<String> returningNames = new HashSet<>();
      for (LineageEntry step : List.copyOf(steps())) {
        whyKept(step, returningNames).ifPresent(reason -> keep(step, reason));
      }
    }
  }

  TableSnapshot table() {
    return table;
  }

  /** The rewrites to take back. */
  Collection<LineageEntry> steps() {
    return stepsById.values();
  }

  List<Kept> kept() {
    return kept;
  }

  List<SegmentRecord> returning() {
    return steps().stream().flatMap(step -> returning(step).stream()).toList();
  }

  List<SegmentRecord> returning(LineageEntry step) {
    return returningRefs(step).stream()
        .flatMap(input -> files.record(table, step, input.getFile()).stream())
        .toList();
  }

  TableChange change() {
    List<SegmentRecord> removed =
        outputFiles.stream().filter(table::isLive).flatMap(f -> table.segment(f).stream()).toList();
    return new TableChange(table.name(), steps().size(), sizeOf(removed), sizeOf(returning()));
  }

  private void noteConsumer(LineageEntry entry) {
    for (SegmentRef input : entry.getFromList()) {
      if (outputFiles.contains(input.getFile())) {
        consumers.put(input.getFile(), entry);
      }
    }
  }

  private List<SegmentRef> returningRefs(LineageEntry step) {
    return step.getFromList().stream().filter(in -> !outputFiles.contains(in.getFile())).toList();
  }

  private void keep(LineageEntry step, String reason) {
    stepsById.remove(step.getId());
    step.getToList().forEach(output -> outputFiles.remove(output.getFile()));
    kept.add(new Kept(table.name(), step.getSubtask(), reason));
  }

  private Optional<String> whyKept(LineageEntry step, Set<String> returningNames) {
    List<SegmentRecord> returning = returning(step);
    return step.getToList().stream()
        .flatMap(output -> whyOutOfReach(output).stream())
        .findFirst()
        .or(() -> blockers.whyBlocked(step, returning, outputFiles::contains))
        .or(() -> whyInputIsGone(step))
        .or(() -> whyNameIsTaken(returning, returningNames));
  }

  private Optional<String> whyOutOfReach(SegmentRef output) {
    LineageEntry consumer = consumers.get(output.getFile());
    if (table.isLive(output.getFile())
        || (consumer != null && stepsById.containsKey(consumer.getId()))) {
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

  private Optional<String> whyInputIsGone(LineageEntry step) {
    return returningRefs(step).stream()
        .filter(input -> files.record(table, step, input.getFile()).isEmpty())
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
