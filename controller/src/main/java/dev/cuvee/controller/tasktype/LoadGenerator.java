package dev.cuvee.controller.tasktype;

import dev.cuvee.controller.catalog.Transaction;
import dev.cuvee.proto.SegmentRecord;
import java.util.List;

/**
 * A task type that brings new rows. Nothing in the catalog says whether there are more, so it is
 * asked once for each task, and again only if a subtask is dropped.
 */
public interface LoadGenerator extends TaskGenerator {
  /**
   * Enters those of the accepted outputs that the table lacks; the files of the others are deleted.
   * It must throw before it changes anything, or not at all.
   *
   * @return what to show as the subtask's outcome
   */
  String publish(Transaction tx, Subtask subtask, List<SegmentRecord> accepted, String report);
}
