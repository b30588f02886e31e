package dev.cuvee.controller.tasks;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Lists;
import dev.cuvee.controller.catalog.Replacement;
import dev.cuvee.controller.catalog.SegmentMarks;
import dev.cuvee.controller.catalog.Sources;
import dev.cuvee.controller.catalog.Transaction;
import dev.cuvee.controller.tasks.Transitions.Published;
import dev.cuvee.controller.tasktype.Proof;
import dev.cuvee.controller.tasktype.RewriteGenerator;
import dev.cuvee.controller.tasktype.TaskGenerator.PlannedSubtask;
import dev.cuvee.controller.tasktype.TaskGenerator.Subtask;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.Receipt;
import dev.cuvee.format.merge.RewriteReport;
import dev.cuvee.proto.LineageEntry.Cause;
import dev.cuvee.proto.SegmentRecord;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Commits a {@link RewriteGenerator}'s subtask: replaces some inputs, and marks the others. */
record RewriteCommit(RewriteGenerator generator, Subtask subtask, String subtaskName) {
  /** If it throws, it has changed nothing. */
  Published publish(Transaction tx, List<SegmentRecord> outputs, String reportJson) {
    RewriteReport report = Json.read(reportJson, RewriteReport.class);
    List<SegmentRecord> inputs = subtask.plan().inputs();
    checkState(report.outputsByInput().size() == inputs.size(), "The report misses an input");
    List<SegmentRecord> replaced = new ArrayList<>();
    List<SegmentRecord> accepted = new ArrayList<>();
    Map<String, List<String>> marksByUnchanged = new LinkedHashMap<>();
    Function<SegmentRecord, List<String>> marksAfter = generator.marksAfter(tx.state(), subtask);
    for (int i = 0; i < inputs.size(); i++) {
      SegmentRecord input = inputs.get(i);
      List<String> marks = marksAfter.apply(input);
      int count = report.outputsByInput().get(i);
      if (count == RewriteReport.UNCHANGED) {
        marksByUnchanged.put(input.getFile(), marks);
        continue;
      }
      replaced.add(input);
      List<SegmentRecord> own = outputs.subList(accepted.size(), accepted.size() + count);
      Subtask alone = new Subtask(subtask.table(), planOf(List.of(input)));
      for (SegmentRecord output : generator.accept(alone, own, "", tx.now())) {
        accepted.add(output.toBuilder().clearExamined().addAllExamined(marks).build());
      }
    }
    checkState(
        Lists.transform(accepted, SegmentRecord::getFile)
            .equals(Lists.transform(outputs, SegmentRecord::getFile)),
        "The report misses an output");
    Receipt receipt = Proof.of(generator, planOf(replaced), outputs, Json.write(report.merge()));

    String table = subtask.table().name();
    tx.replace(
        table,
        new Replacement(Cause.REPLACE, replaced, accepted, subtaskName, Json.write(receipt)));
    marksByUnchanged.forEach(
        (file, marks) -> new SegmentMarks(tx, table).markExamined(file, marks));
    if (receipt.droppedRows() > 0) {
      tx.markPurged(table);
      new Sources(tx, table).markPurged(replaced);
    }
    return new Published(
        "Succeeded",
        Map.of(
            "segmentsExamined", (long) inputs.size(),
            "segmentsReplaced", (long) replaced.size(),
            "segmentsWritten", (long) accepted.size(),
            "rowsDeleted", receipt.droppedRows()));
  }

  private PlannedSubtask planOf(List<SegmentRecord> inputs) {
    return new PlannedSubtask(inputs, subtask.plan().payload(), subtask.plan().configs());
  }
}
