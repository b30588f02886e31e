package dev.cuvee.controller.state.catalog;

import dev.cuvee.proto.LoadedFileRecord;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.TargetRecord;
import java.util.List;

/**
 * All that one load or one subtask does to a table, as a value.
 *
 * @param marked live segments that keep their rows, with their new marks
 * @param loadedFiles the records of loaded files to store
 * @param staged uploads that wait for the end of an outside replacement
 * @param purges whether the rows that the replacement drops must never come back
 */
public record TableChange(
    SegmentSwap swap,
    List<SegmentRecord> marked,
    List<LoadedFileRecord> loadedFiles,
    List<TargetRecord> staged,
    boolean purges) {

  public static TableChange of(SegmentSwap swap) {
    return new TableChange(swap, List.of(), List.of(), List.of(), /* purges= */ false);
  }

  /** The same change, with a record of the subtask that made it and the proof that it passed. */
  public TableChange madeBy(String subtask, String receipt) {
    SegmentSwap credited = new SegmentSwap(swap.cause(), swap.from(), swap.to(), subtask, receipt);
    return new TableChange(credited, marked, loadedFiles, staged, purges);
  }

  /** If it throws, the transaction holds a part of the change and must be given up. */
  public void applyTo(Transaction tx, String table) {
    loadedFiles.forEach(new LoadedFiles(tx, table)::put);
    marked.forEach(new SegmentMarks(tx, table)::put);
    for (TargetRecord target : staged) {
      new OutsideReplacements(tx, table).stage(target.getSegment(), target.getLoadedFile());
    }
    tx.swap(table, swap);
    if (purges) {
      new HeadWriter(tx, table).markPurged();
      new LoadedFiles(tx, table).markPurged(swap.from());
    }
  }
}
