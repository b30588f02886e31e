package dev.cuvee.controller.simulation;

import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.cuvee.controller.metadata.Znodes.Change;
import dev.cuvee.controller.metadata.Znodes.Create;
import dev.cuvee.controller.metadata.Znodes.Update;
import dev.cuvee.format.table.MergeRollupConfig;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.StoredRecord;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Checks the durable state after each change to it. It reads ZooKeeper's bytes and the files' rows,
 * and uses none of the catalog's code.
 */
final class Judge {
  private final World world;
  private final Shelf shelf;
  private final Model model;
  private final Map<String, StoredRecord> recordsByPath = new LinkedHashMap<>();
  private final Set<String> everNamed = new HashSet<>();
  private List<SegmentRecord> live = List.of();
  private List<String> named = List.of();
  private int changes;

  Judge(World world, Shelf shelf, Model model) {
    this.world = world;
    this.shelf = shelf;
    this.model = model;
  }

  void catalogChanged(Node writer, List<Change> transaction) {
    changes++;
    transaction.forEach(this::keep);
    List<SegmentRecord> segments = new ArrayList<>();
    Set<String> hidden = new HashSet<>();
    named = new ArrayList<>();
    for (StoredRecord record : recordsByPath.values()) {
      if (record.hasSegment()) {
        segments.add(record.getSegment());
        named.add(record.getSegment().getFile());
      }
      LineageEntry entry = record.getLineage();
      (entry.getState() == LineageEntry.State.COMPLETED ? entry.getFromList() : entry.getToList())
          .forEach(ref -> hidden.add(ref.getFile()));
      record.getSubtask().getStagedOutputsList().forEach(output -> named.add(output.getFile()));
    }
    segments.forEach(segment -> everNamed.add(segment.getFile()));
    live = segments.stream().filter(segment -> !hidden.contains(segment.getFile())).toList();
    world.trace.note(
        " ",
        writer,
        "wrote; live:",
        Lists.transform(live, SegmentRecord::getFile),
        "hidden:",
        hidden);
    checkFilesExist();
    model.observe(visibleRows());
  }

  void filesChanged() {
    changes++;
    checkFilesExist();
  }

  void committed(String attempt, List<String> files) {
    if (!everNamed.containsAll(files)) {
      throw new Violation(
          "%s was told that it committed, but the catalog never took %s", attempt, files);
    }
  }

  /** No file that was ever a segment may still hold these rows. */
  void erased(long rows) {
    for (Map<String, Shelf.File> files : List.of(shelf.folder, shelf.trash)) {
      files.forEach(
          (name, file) -> {
            long left = Row.bitsOf(file.rows()) & rows;
            if (left != 0 && everNamed.contains(name)) {
              throw new Violation(
                  "Rows %s were erased, but %s still has them", Row.numbers(left), name);
            }
          });
    }
  }

  /** Counts the writes to ZooKeeper and the moves of files. */
  int changes() {
    return changes;
  }

  List<SegmentRecord> liveSegments() {
    return live;
  }

  Collection<StoredRecord> records() {
    return recordsByPath.values();
  }

  private void keep(Change change) {
    ByteString data = ByteString.EMPTY;
    if (change instanceof Create create) {
      data = create.data();
    } else if (change instanceof Update update) {
      data = update.data();
    }
    if (data.isEmpty()) {
      recordsByPath.remove(change.path());
      return;
    }
    try {
      StoredRecord record = StoredRecord.parseFrom(data);
      recordsByPath.put(change.path(), record);
      checkNothingWentWrong(record);
    } catch (InvalidProtocolBufferException e) {
      throw new Violation("%s is no record: %s", change.path(), e);
    }
  }

  /** The queue turns a generator's exceptions into text, and these minions make no mistakes. */
  private static void checkNothingWentWrong(StoredRecord record) {
    // A purge notes an error when another task fails on its segments, which faults can cause.
    if (record.getTask().getType().equals(MergeRollupConfig.TASK_TYPE)
        && record.getTask().getPlanningErrorsCount() > 0) {
      throw new Violation("Planning failed: %s", record.getTask().getPlanningErrorsMap());
    }
    if (record.getSubtask().getInfo().startsWith("The outputs were refused")) {
      throw new Violation("A correct merge failed. %s", record.getSubtask().getInfo());
    }
  }

  private void checkFilesExist() {
    for (String file : named) {
      if (!shelf.folder.containsKey(file)) {
        throw new Violation(
            "The catalog names %s, which is %s",
            file, shelf.trash.containsKey(file) ? "in the trash" : "gone");
      }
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
