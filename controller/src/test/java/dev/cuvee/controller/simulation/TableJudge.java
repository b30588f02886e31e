package dev.cuvee.controller.simulation;

import com.google.common.collect.Lists;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.LoadedFileRecord;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.StoredRecord;
import dev.cuvee.proto.SubtaskRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The {@link Judge}'s checks of one table's records and files. */
final class TableJudge {
  final Durability durability = new Durability();
  private final World world;
  private final String table;
  private final Shelf shelf;
  private final Model model;
  private final Set<String> everNamed = new HashSet<>();
  private final Map<String, Set<String>> filesDueByErasure = new HashMap<>();
  private List<SegmentRecord> live = List.of();
  private List<String> named = List.of();
  private boolean awaitsRestore;

  TableJudge(World world, String table, Shelf shelf, Model model) {
    this.world = world;
    this.table = table;
    this.shelf = shelf;
    this.model = model;
  }

  /** Takes all of the table's records. */
  void catalogChanged(Node writer, int write, List<StoredRecord> records) {
    List<SegmentRecord> segments = new ArrayList<>();
    List<SubtaskRecord> subtasks = new ArrayList<>();
    Set<String> hidden = new HashSet<>();
    named = new ArrayList<>();
    for (StoredRecord record : records) {
      if (record.hasSegment()) {
        segments.add(record.getSegment());
        named.add(record.getSegment().getFile());
      }
      LineageEntry entry = record.getLineage();
      (entry.getState() == LineageEntry.State.COMPLETED ? entry.getFromList() : entry.getToList())
          .forEach(ref -> hidden.add(ref.getFile()));
      if (record.getSubtask().getErases()) {
        filesDueByErasure.computeIfAbsent(
            record.getSubtask().getTask(), task -> shelf.allFiles().keySet());
      }
      if (record.hasSubtask()) {
        subtasks.add(record.getSubtask());
      }
    }
    segments.forEach(segment -> everNamed.add(segment.getFile()));
    live = segments.stream().filter(segment -> !hidden.contains(segment.getFile())).toList();
    subtasks.stream()
        .filter(part -> part.getStagedOutputsCount() > 0 && canStillCommit(part, subtasks))
        .forEach(
            part -> part.getStagedOutputsList().forEach(output -> named.add(output.getFile())));
    world.trace.note(
        " ",
        writer,
        "wrote",
        table,
        "live:",
        Lists.transform(live, SegmentRecord::getFile),
        "hidden:",
        hidden);
    checkFilesExist();
    records.stream().filter(StoredRecord::hasLoadedFile).forEach(this::checkWasLoaded);
    long rows = visibleRows();
    if (awaitsRestore) {
      awaitsRestore = false;
      durability.restored(write, rows);
      model.restored(rows);
    } else {
      durability.saw(write, rows);
      model.observe(rows);
    }
  }

  /** Which files the table needs is known again once it is restored. */
  void catalogLost() {
    awaitsRestore = true;
    named = List.of();
  }

  void committed(String attempt, List<String> files) {
    if (!everNamed.containsAll(files)) {
      throw new Violation(
          "%s was told that it committed, but the catalog never took %s", attempt, files);
    }
  }

  /**
   * No file may still hold these rows, unless it is an orphan that came after the erasure was due.
   * A deposed leader can store one at any time, and so can a user who sends a file again.
   */
  void erased(String task, long rows) {
    Set<String> due = filesDueByErasure.get(task);
    shelf
        .allFiles()
        .forEach(
            (name, file) -> {
              long left = Row.bitsOf(file.rows()) & rows;
              if (left != 0 && (everNamed.contains(name) || due.contains(name))) {
                throw new Violation(
                    "Rows %s were erased, but %s still has them", Row.numbers(left), name);
              }
            });
  }

  /**
   * An erasure takes the staged files of work that has lost an input. The first part lists the
   * inputs.
   */
  private boolean canStillCommit(SubtaskRecord part, List<SubtaskRecord> all) {
    return all.stream()
        .filter(
            first ->
                first.getTask().equals(part.getTask())
                    && first.getIndex() == part.getIndex() - part.getPart())
        .flatMap(first -> first.getInputsList().stream())
        .allMatch(
            input -> live.stream().anyMatch(segment -> segment.getFile().equals(input.getFile())));
  }

  List<SegmentRecord> liveSegments() {
    return live;
  }

  void checkFilesExist() {
    for (String file : named) {
      if (!shelf.folder.containsKey(file)) {
        throw new Violation(
            "The catalog names %s, which is %s",
            file, shelf.trash.containsKey(file) ? "in the trash" : "gone");
      }
    }
  }

  /** An input file that counts as loaded is skipped for ever, so it must have had a segment. */
  private void checkWasLoaded(StoredRecord record) {
    LoadedFileRecord source = record.getLoadedFile();
    if (!everNamed.contains(source.getSegmentFile())) {
      throw new Violation(
          "%s counts as loaded, but the catalog never took %s",
          source.getUri(), source.getSegmentFile());
    }
  }

  private long visibleRows() {
    long visible = 0;
    for (SegmentRecord segment : live) {
      for (Row row : shelf.folder.get(segment.getFile()).rows()) {
        if ((visible & row.bits()) != 0) {
          throw new Violation("Rows %s are visible twice", Row.numbers(visible & row.bits()));
        }
        visible |= row.bits();
      }
    }
    return visible;
  }
}
