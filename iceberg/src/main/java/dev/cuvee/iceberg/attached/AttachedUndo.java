package dev.cuvee.iceberg.attached;

import com.google.common.collect.Lists;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.ConflictException;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.TaskSnapshot;
import dev.cuvee.controller.state.catalog.UndoHolds;
import dev.cuvee.controller.upkeep.undo.UndoReport;
import dev.cuvee.controller.upkeep.undo.UndoRequest;
import dev.cuvee.iceberg.maintain.LiveFile;
import dev.cuvee.iceberg.maintain.RollupUndo;
import dev.cuvee.proto.SegmentRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.exceptions.ValidationException;

/**
 * Undoes a task's rollups in each attached table that it worked on. The tables' own histories say
 * which those were.
 */
record AttachedUndo(Catalog catalog, Mirrors mirrors, Path tempDir, UndoRequest request) {
  private record Found(TableSnapshot table, RollupUndo undo) {}

  UndoReport run() throws IOException {
    CatalogState state = catalog.state();
    Optional<TaskSnapshot> task = state.findTask(request.task());
    if (task.filter(known -> !known.isFinished()).isPresent()) {
      return report(
          UndoReport.Outcome.REFUSED,
          "The task is still running; wait for it, or cancel it",
          List.of());
    }
    List<Found> found = new ArrayList<>();
    for (TableSnapshot table : state.tables()) {
      if (table.isAttached()
          && task.map(known -> known.record().containsTableVersions(table.name())).orElse(true)) {
        Attachment attachment = Attachment.of(table.config());
        found.add(
            new Found(
                table,
                new RollupUndo(mirrors.load(attachment), attachment.policy(), request.task())));
      }
    }
    found.removeIf(each -> !each.undo.isFound());
    boolean hasObstacles = found.stream().anyMatch(each -> !each.undo.obstacles().isEmpty());
    boolean hasSteps = found.stream().anyMatch(each -> !each.undo.steps().isEmpty());
    if (found.isEmpty()) {
      return report(
          UndoReport.Outcome.REFUSED,
          "No attached table's history has a rollup of this task. A compaction changes no rows, so it has no undo",
          found);
    } else if (hasObstacles && !(request.partial() && hasSteps)) {
      return report(
          UndoReport.Outcome.REFUSED, "Nothing was undone. " + kept(found).get(0).reason(), found);
    } else if (!hasSteps) {
      return report(UndoReport.Outcome.ALREADY_UNDONE, "The task was undone already", found);
    } else if (request.dryRun()) {
      return report(UndoReport.Outcome.DRY_RUN, "This would be undone", found);
    }
    for (Found each : found) {
      undo(each);
    }
    return report(UndoReport.Outcome.UNDONE, "Undid " + request.task(), found);
  }

  /** The times are held first, so that no timer can roll the rows up again. */
  private void undo(Found found) throws IOException {
    Mirror mirror = mirrors.refresh(found.table);
    List<List<SegmentRecord>> inputs =
        Lists.transform(
            found.undo.steps(), step -> Lists.transform(step.inputs(), mirror::segmentOf));
    catalog.update(tx -> new UndoHolds(tx, found.table.name()).put(request.task(), inputs));
    try {
      found.undo.run(tempDir);
    } catch (ValidationException e) {
      throw new ConflictException(
          "Another writer changed table %s meanwhile; run the undo again"
              .formatted(found.table.name()));
    } finally {
      mirrors.refresh(catalog.table(found.table.name()));
    }
  }

  private UndoReport report(UndoReport.Outcome outcome, String message, List<Found> found) {
    List<UndoReport.TableChange> changes =
        found.stream()
            .filter(each -> outcome != UndoReport.Outcome.REFUSED && !each.undo.steps().isEmpty())
            .map(
                each ->
                    new UndoReport.TableChange(
                        each.table.name(),
                        each.undo.steps().size(),
                        size(each, step -> step.outputs().stream()),
                        size(each, step -> step.inputs().stream().map(LiveFile::file))))
            .toList();
    return new UndoReport(
        request.task(), outcome, message, List.of(), changes, kept(found), kept(found).size());
  }

  private static List<UndoReport.Kept> kept(List<Found> found) {
    return found.stream()
        .flatMap(
            each ->
                each.undo.obstacles().entrySet().stream()
                    .map(
                        obstacle ->
                            new UndoReport.Kept(
                                each.table.name(), obstacle.getKey(), obstacle.getValue())))
        .toList();
  }

  private static UndoReport.Size size(
      Found found, Function<RollupUndo.Step, Stream<DataFile>> side) {
    List<DataFile> files = found.undo.steps().stream().flatMap(side).toList();
    return new UndoReport.Size(
        files.size(),
        files.stream().mapToLong(DataFile::recordCount).sum(),
        files.stream().mapToLong(DataFile::fileSizeInBytes).sum());
  }
}
