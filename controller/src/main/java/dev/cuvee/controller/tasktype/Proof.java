package dev.cuvee.controller.tasktype;

import dev.cuvee.controller.store.SegmentRecords;
import dev.cuvee.controller.tasktype.TaskGenerator.PlannedSubtask;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.LedgerCheck;
import dev.cuvee.format.merge.MergeReport;
import dev.cuvee.format.merge.Receipt;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.proto.SegmentRecord;
import java.util.List;

/** The check that no task type can leave out: that a subtask's outputs follow from its inputs. */
public final class Proof {
  private Proof() {}

  /** Throws {@link dev.cuvee.format.InvalidInputException} if they do not. */
  public static Receipt of(
      TaskGenerator generator, PlannedSubtask plan, List<SegmentRecord> outputs, String report) {
    List<Ledger> before = SegmentRecords.ledgers(plan.inputs());
    List<Ledger> after = SegmentRecords.ledgers(outputs);
    return generator instanceof MergeGenerator
        ? LedgerCheck.verify(
            MergeGenerator.spec(plan), before, after, Json.read(report, MergeReport.class))
        : LedgerCheck.verifyUnchanged(before, after);
  }
}
