package dev.cuvee.controller.api.repair;

import dev.cuvee.controller.queue.tasks.ParkedWork;
import dev.cuvee.controller.queue.tasks.Subtasks;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.proto.LoadedFileRecord;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SubtaskRecord;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table's quarantined segments and parked work, as REST shows them. */
record QuarantineView(String table, List<Segment> segments, List<Parked> parked) {
  /**
   * A quarantined segment.
   *
   * @param location where a good copy belongs
   * @param source the input file that it was loaded from; null if it was merged
   */
  record Segment(
      String segment,
      String location,
      String reason,
      String since,
      long rows,
      @Nullable String start,
      @Nullable String end,
      @Nullable String source) {}

  /**
   * A subtask that failed for good.
   *
   * @param resumable false for an ad hoc task, which has to be submitted again
   */
  record Parked(
      String subtask,
      String taskType,
      String reason,
      String since,
      int inputSegments,
      boolean resumable) {}

  static QuarantineView of(CatalogState state, TableSnapshot table, DeepStore store) {
    return new QuarantineView(
        table.name(),
        table.quarantined().stream().map(segment -> segment(segment, table, store)).toList(),
        ParkedWork.of(state, table).stream().map(subtask -> parked(subtask, state)).toList());
  }

  static Segment segment(SegmentRecord segment, TableSnapshot table, DeepStore store) {
    return new Segment(
        segment.getName(),
        store.uri(table.name(), segment.getFile()).toString(),
        segment.getQuarantine().getReason(),
        time(segment.getQuarantine().getSinceMs()),
        segment.getRows(),
        segment.hasStartMs() ? time(segment.getStartMs()) : null,
        segment.hasEndMs() ? time(segment.getEndMs()) : null,
        table.loadedFile(segment.getLoadedFileId()).map(LoadedFileRecord::getUri).orElse(null));
  }

  private static Parked parked(SubtaskRecord subtask, CatalogState state) {
    return new Parked(
        Subtasks.name(subtask),
        state.task(subtask.getTask()).type(),
        subtask.getInfo(),
        time(subtask.getFinishMs()),
        subtask.getInputsCount(),
        ParkedWork.isResumable(state, subtask));
  }

  private static String time(long millis) {
    return Instant.ofEpochMilli(millis).toString();
  }
}
