package dev.cuvee.controller.simulation;

import dev.cuvee.controller.queue.tasks.TaskOrder;
import dev.cuvee.controller.state.catalog.OutsideReplacements;
import dev.cuvee.ingest.job.FolderJob;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A user who keeps files in a folder, and runs the folder task on it again and again. */
final class InputFolder {
  private static final int MAX_FILES = 4;
  private static final String SEGMENT_PREFIX = "folder_";

  private final World world;
  private final Table table;
  private final List<InputFile> files = new ArrayList<>();
  private final Set<String> spentNames = new HashSet<>();

  InputFolder(World world, Table table) {
    this.world = world;
    this.table = table;
  }

  List<InputFile> files() {
    return List.copyOf(files);
  }

  /** Changes some of the folder's files or none, then runs the task. */
  void load(Node node) {
    for (int changes = world.below(3); changes > 0; changes--) {
      if (world.chance(0.75)) {
        table.loader.newFile().ifPresent(file -> add(node, file));
      } else if (world.chance(0.5)) {
        world.withOneOf(files, this::correct);
      } else {
        world.withOneOf(files, files::remove);
      }
    }
    Map<String, String> configs =
        Map.of(
            "inputDirURI",
            InputFile.folderOf(table.name),
            "segmentNameGenerator.type",
            "inputFile",
            "segmentNameGenerator.configs.file.path.pattern",
            ".*/(.*)",
            "segmentNameGenerator.configs.segment.name.template",
            SEGMENT_PREFIX + "${filePathPattern:\\1}");
    TaskOrder order =
        TaskOrder.adHoc(FolderJob.TASK_TYPE, table.name, "t" + world.nextId(), configs);
    world.trace.note("user loads the folder", files(), "as", order.name(), "at", node);
    node.schedule(order);
  }

  void refused(List<InputFile> loaded) {
    if (loaded.stream().noneMatch(file -> spentNames.contains(file.name()))) {
      throw new Violation("A load of %s was refused for no reason", loaded);
    }
  }

  private void add(Node node, InputFile file) {
    if (files.size() == MAX_FILES) {
      files.remove(0);
    }
    files.add(file);
    if (world.chance(0.1)) {
      spentNames.add(file.name());
      spendSegmentName(node, SEGMENT_PREFIX + file.name());
    }
  }

  private void correct(InputFile old) {
    table.loader.corrected(old).ifPresent(file -> files.set(files.indexOf(old), file));
  }

  /**
   * The catalog refuses a name that was announced for a replacement that is over. The commit finds
   * that out only when it reaches this file, after it has entered the files before it.
   */
  private void spendSegmentName(Node node, String name) {
    world.trace.note("user announces and abandons", name);
    node.request(
        () ->
            node.catalog.update(
                tx -> {
                  OutsideReplacements replacements = new OutsideReplacements(tx, table.name);
                  replacements.revert(replacements.start(Set.of(), Set.of(name), false), true);
                }));
  }
}
