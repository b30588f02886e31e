package dev.cuvee.controller.tasktype;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.TableChange;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.io.function.Uncheck;

/**
 * The controller's half of a task type, found through {@link java.util.ServiceLoader}. Its methods
 * are pure functions: they do no I/O, read no clock, and may run on any thread.
 */
public interface TaskGenerator {
  /** The name in table configs, such as {@code MergeRollupTask}. */
  String taskType();

  /** Whether the table's config asks for this task type. */
  default boolean isEnabled(TableSnapshot table) {
    return table.config().tasks().containsKey(taskType());
  }

  /** Refuses a call that names a table whose config does not ask for this task type. */
  default void checkEnabled(TableSnapshot table) {
    if (!isEnabled(table)) {
      throw new InvalidInputException(
          "Table %s has no %s under task.taskTypeConfigsMap in its config"
              .formatted(table.nameWithType(), taskType()));
    }
  }

  /**
   * Whether it also works on segments that {@link WithheldSegments#reason} has a reason for. If
   * not, it finds them among the claimed files.
   */
  default boolean takesWithheld() {
    return false;
  }

  /** Whether it works on attached tables, whose files are not segments. */
  default boolean takesAttached() {
    return false;
  }

  /**
   * Checks the config of a table that enables this type, when it is saved.
   *
   * @throws InvalidInputException to refuse it
   */
  default void check(TableConfig table) {}

  /**
   * Plans what can run now. The same task asks again as its subtasks end, and is finished when none
   * is open and the answer is empty. So planning must run out of work in the end.
   */
  Plan plan(Request request);

  /**
   * Takes the place of {@link #plan} in a task of {@code POST /tasks/execute}. Unless a type says
   * otherwise, such a task runs the table's stored config and takes no other.
   *
   * @throws InvalidInputException to refuse the request
   */
  default Plan planAdHoc(Request request, Map<String, String> taskConfigs) {
    if (!taskConfigs.isEmpty() || !isEnabled(request.table())) {
      throw new InvalidInputException(
          "%s takes no taskConfigs; set it under task.taskTypeConfigsMap in the config of table %s"
              .formatted(taskType(), request.table().name()));
    }
    return plan(request);
  }

  /** Names an output, by a number that no other output of the subtask, or of its parts, has. */
  String outputName(Subtask subtask, int sequence, SegmentSummary output);

  /**
   * Checks a subtask's outputs and returns their records, in the same order, with whatever marks
   * the task type wants on them. It runs in the commit's transaction. Any exception refuses the
   * commit and fails the subtask. For work in parts it runs once, on the outputs of all.
   *
   * @param outputs named, and described from their footers; the expiry basis is their end time
   * @param report what the executor reported, or empty
   */
  List<SegmentRecord> accept(
      Subtask subtask, List<SegmentRecord> outputs, String report, Instant now);

  /**
   * Says what a finished subtask changes. By default the accepted outputs replace all the inputs.
   */
  default Commit commit(
      CatalogState state,
      Subtask subtask,
      List<SegmentRecord> outputs,
      String report,
      Instant now) {
    List<SegmentRecord> accepted = accept(subtask, outputs, report, now);
    return new Commit(
        TableChange.of(SegmentSwap.replace(subtask.plan().inputs(), accepted)),
        proof(subtask, report),
        outcome(subtask, accepted),
        counts(subtask, accepted, report));
  }

  /** Why the outputs follow from the inputs. By default they must hold the same rows. */
  default Proof proof(Subtask subtask, String report) {
    return new Proof.SameRows();
  }

  /**
   * Whether to plan again when a subtask ends. A type that loads files says no, since nothing in
   * the catalog tells it whether there are more. A dropped subtask is always planned again.
   */
  default boolean plansFollowUps() {
    return true;
  }

  /** Like {@link #plan}, without any limit on parallel work, so that a preview needs few plans. */
  default Forecast forecast(Request request) {
    return new Forecast(plan(request), List.of());
  }

  /** The runs of the merge engine that a subtask consists of, which a preview can try out. */
  default List<PlannedSubtask> merges(PlannedSubtask subtask) {
    return List.of();
  }

  /** Makes the report that {@link #accept} gets from those of a subtask's parts, in order. */
  default String joinReports(List<String> reports) {
    return String.join("\n", reports);
  }

  /** What to show for a subtask whose outputs were accepted. */
  default String outcome(Subtask subtask, List<SegmentRecord> accepted) {
    return Commit.SUCCEEDED;
  }

  /** Figures to store with a subtask whose outputs were accepted. */
  default Map<String, Long> counts(Subtask subtask, List<SegmentRecord> outputs, String report) {
    return Map.of();
  }

  /**
   * Each level's watermark; see {@link dev.cuvee.controller.state.catalog.WatermarkSource}. They
   * are stored with each change to the table, so this must be cheap.
   */
  default Map<String, Long> watermarks(TableSnapshot table, long changedFromMs, Instant now) {
    return Map.of();
  }

  /**
   * What a generator gets to plan with.
   *
   * @param claimedFiles segments that no new subtask may take: the inputs of open subtasks of any
   *     type, those of subtasks that are parked after a failure, and withheld ones
   * @param open this type's open subtasks for the table, in any task; work in parts is listed once
   * @param scheduledAt when the task began, by the clock of the leader of that time
   * @param startVersion the table's version when the task began
   */
  record Request(
      TableSnapshot table,
      Set<String> claimedFiles,
      List<PlannedSubtask> open,
      Instant now,
      Instant scheduledAt,
      long startVersion) {
    /** For a task that begins at this version of the table. */
    public Request(
        TableSnapshot table,
        Set<String> claimedFiles,
        List<PlannedSubtask> open,
        Instant now,
        Instant scheduledAt) {
      this(table, claimedFiles, open, now, scheduledAt, table.version());
    }

    /**
     * Whether the segment may hold rows that were in the table when the task began. The others are
     * left to a later task, or steady uploads would keep this one alive.
     */
    public boolean covers(SegmentRecord segment) {
      return segment.getFirstVersion() <= startVersion;
    }
  }

  /**
   * The generator's answer.
   *
   * @param notes why other work was passed over, for the generator's debug view
   * @param awaitedFiles claimed segments without which the task must not finish
   * @param replaced what becomes of the table's replaced segments
   */
  record Plan(
      List<PlannedSubtask> subtasks,
      List<String> notes,
      Set<String> awaitedFiles,
      Replaced replaced) {
    public Plan(List<PlannedSubtask> subtasks, List<String> notes, Set<String> awaitedFiles) {
      this(subtasks, notes, awaitedFiles, Replaced.KEEP);
    }

    public Plan(List<PlannedSubtask> subtasks, List<String> notes) {
      this(subtasks, notes, Set.of());
    }

    public Plan with(Replaced replaced) {
      return new Plan(subtasks, notes, awaitedFiles, replaced);
    }
  }

  /**
   * What a task asks for the segments that were replaced earlier, which may hold the rows that it
   * deletes.
   *
   * @param blockUndo no undo may bring them back
   * @param erase their files are deleted once the task's subtasks have succeeded
   */
  record Replaced(boolean blockUndo, boolean erase) {
    public static final Replaced KEEP = new Replaced(false, false);
  }

  /** A plan for a preview, and the buckets that it passes over. */
  record Forecast(Plan plan, List<Waiting> waiting) {}

  /**
   * Work that commits as one.
   *
   * @param inputs live, unclaimed segments, which the outputs will replace
   * @param payload what the executor needs to know; the queue does not read it
   * @param configs what REST shows as the subtask's config
   * @param parts how many minions may share it. Each gets all the inputs, the payload and its
   *     number
   * @param label what the generator itself must remember; see {@link #withLabel}
   */
  record PlannedSubtask(
      List<SegmentRecord> inputs,
      String payload,
      Map<String, String> configs,
      int parts,
      ByteString label) {
    /** Each part reads all the inputs, so more would only add reading. */
    public static final int MAX_PARTS = 64;

    /** Keeps a subtask's record, and its lineage entry, of a bounded size. */
    public static final int MAX_INPUTS = 10_000;

    public PlannedSubtask {
      parts = Math.max(1, Math.min(parts, MAX_PARTS));
    }

    public PlannedSubtask(List<SegmentRecord> inputs, String payload, Map<String, String> configs) {
      this(inputs, payload, configs, 1, ByteString.EMPTY);
    }

    public PlannedSubtask inParts(int count) {
      return new PlannedSubtask(inputs, payload, configs, count, label);
    }

    /** Stores a message with the subtask, for the generator to read back with {@link #labelAs}. */
    public PlannedSubtask withLabel(MessageLite message) {
      return new PlannedSubtask(inputs, payload, configs, parts, message.toByteString());
    }

    public <T> T labelAs(Parser<T> parser) {
      return Uncheck.get(() -> parser.parseFrom(label));
    }
  }

  /** A running subtask, with a snapshot whose config is the one that it was planned with. */
  record Subtask(TableSnapshot table, PlannedSubtask plan) {}
}
