package dev.cuvee.controller.tasktype;

import dev.cuvee.controller.state.segments.SegmentRecords;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.merge.LedgerCheck;
import dev.cuvee.format.merge.MergeReport;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.Receipt;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.proto.SegmentRecord;
import java.util.List;

/**
 * Why a subtask's outputs follow from its inputs. A task type chooses the kind of proof and the
 * queue checks it. The kinds are closed, so no type can bring a check that always passes.
 */
public sealed interface Proof {
  /**
   * Checks the outputs' ledgers, as their stored footers give them.
   *
   * @param replaced the live segments that the subtask wants to hide
   * @throws InvalidInputException if the proof fails
   */
  Receipt check(List<SegmentRecord> replaced, List<SegmentRecord> outputs);

  /** The outputs hold the rows of the replaced segments, unchanged. */
  record SameRows() implements Proof {
    @Override
    public Receipt check(List<SegmentRecord> replaced, List<SegmentRecord> outputs) {
      return LedgerCheck.verifyUnchanged(
          SegmentRecords.ledgers(replaced), SegmentRecords.ledgers(outputs));
    }
  }

  /** The engine made the outputs by this spec, and reported the rows that it folded or dropped. */
  record Merged(MergeSpec spec, MergeReport report) implements Proof {
    @Override
    public Receipt check(List<SegmentRecord> replaced, List<SegmentRecord> outputs) {
      return LedgerCheck.verify(
          spec, SegmentRecords.ledgers(replaced), SegmentRecords.ledgers(outputs), report);
    }
  }

  /**
   * The outputs hold new rows. They may replace only the segment of an earlier version of their
   * file, never one that has rows of other files.
   *
   * @param loaded the totals of the rows that the executor took from its files
   */
  record Loaded(Ledger loaded) implements Proof {
    @Override
    public Receipt check(List<SegmentRecord> replaced, List<SegmentRecord> outputs) {
      for (SegmentRecord segment : replaced) {
        if (segment.getLoadedFileId().isEmpty()) {
          throw new InvalidInputException(
              "A load cannot replace the merged segment " + segment.getName());
        }
      }
      return LedgerCheck.verifyUnchanged(List.of(loaded), SegmentRecords.ledgers(outputs));
    }
  }
}
