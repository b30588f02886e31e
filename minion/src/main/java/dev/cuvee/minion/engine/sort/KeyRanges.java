package dev.cuvee.minion.engine.sort;

import com.google.common.primitives.Ints;
import dev.cuvee.minion.engine.rows.RowSorter;
import dev.cuvee.minion.engine.rows.Rows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the rows of all runs into ranges of about equal size that follow each other in key order, so
 * that each can be merged alone. The cuts are chosen among the first keys of the runs' blocks.
 */
final class KeyRanges {
  /**
   * A place in the order of all rows: just before the first row of a block.
   *
   * @param blocksBefore for each run, how many of its blocks start before the cut
   */
  private record Cut(int run, int block, List<Integer> blocksBefore) {}

  /** The rows between two cuts. Null is the start, or the end, of all rows. */
  final class Range {
    private final @Nullable Cut from;
    private final @Nullable Cut to;

    private Range(@Nullable Cut from, @Nullable Cut to) {
      this.from = from;
      this.to = to;
    }

    /** Replaces the target's rows by the range's, run after run. */
    void read(Rows target) throws IOException {
      target.clear();
      for (int index = 0; index < runs.size(); index++) {
        Run run = runs.get(index);
        int fromBlock = from == null ? 0 : Math.max(0, from.blocksBefore.get(index) - 1);
        int toBlock = to == null ? run.blockBytes.length : to.blocksBefore.get(index);
        if (fromBlock < toBlock) {
          Run.Window window = run.storage.read(fromBlock, toBlock);
          int first = from == null ? 0 : locate(from, index, window);
          int end = to == null ? run.rowCount : locate(to, index, window);
          target.addAll(window.rows(), first - window.offset(), end - window.offset());
        }
      }
    }
  }

  private final List<Run> runs;
  private final boolean keepsEqualKeysTogether;

  /** If equal keys need not meet, a cut may part them, and one hot key makes no large range. */
  KeyRanges(List<Run> runs, boolean keepsEqualKeysTogether) {
    this.runs = runs;
    this.keepsEqualKeysTogether = keepsEqualKeysTogether;
  }

  List<Range> cut(long rangeRows, long rangeBytes) {
    Rows keys = new Rows(runs.get(0).firstKeys.shape());
    runs.forEach(run -> keys.addAll(run.firstKeys, 0, run.firstKeys.count()));
    int[] runOfKey = new int[keys.count()];
    for (int index = 0, key = 0; index < runs.size(); index++) {
      for (int block = 0; block < runs.get(index).blockBytes.length; block++) {
        runOfKey[key++] = index;
      }
    }
    int[] order = new RowSorter().sort(keys);
    List<Range> ranges = new ArrayList<>();
    int[] blocksBefore = new int[runs.size()];
    Cut last = null;
    long rows = 0;
    long bytes = 0;
    for (int position = 0; position < keys.count(); position++) {
      int index = runOfKey[order[position]];
      if (rows >= rangeRows || bytes >= rangeBytes) {
        Cut cut = new Cut(index, blocksBefore[index], Ints.asList(blocksBefore.clone()));
        ranges.add(new Range(last, cut));
        last = cut;
        rows = 0;
        bytes = 0;
      }
      rows += runs.get(index).blockRows;
      bytes += runs.get(index).blockBytes[blocksBefore[index]++];
    }
    ranges.add(new Range(last, null));
    return ranges;
  }

  /** The number of a run's rows before the cut, which falls in the last block that starts there. */
  private int locate(Cut cut, int index, Run.Window window) {
    Run run = runs.get(index);
    int blocks = cut.blocksBefore.get(index);
    int low = run.startOf(Math.max(0, blocks - 1));
    int high = run.startOf(blocks);
    Rows cutKeys = runs.get(cut.run).firstKeys;
    // The sort is stable, so of equal keys those of earlier runs, and earlier rows, come first.
    boolean equalComesBefore = !keepsEqualKeysTogether && index <= cut.run;
    while (low < high) {
      int middle = (low + high) >>> 1;
      int order = window.rows().compare(middle - window.offset(), cutKeys, cut.block, 0);
      if (order < 0 || (order == 0 && equalComesBefore)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
