package dev.cuvee.engine.sort;

import com.google.common.collect.AbstractIterator;
import dev.cuvee.engine.sort.Run.Span;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the rows of some runs into ranges of about equal size that follow each other in key order,
 * so that each can be merged alone. A range lists its rows run after run.
 *
 * <p>One block of each run is open. The block that ends first joins the range, and the next of its
 * run is opened. When the range is full, it also takes the rows of the open blocks that come before
 * the end of the last block to join.
 */
final class KeyRanges extends AbstractIterator<List<Span>> {
  private final List<Cursor> cursors = new ArrayList<>();
  private final Queue<Cursor> byEnd = new PriorityQueue<>(KeyRanges::compareEnds);
  private final boolean keepsEqualKeysTogether;
  private final long rangeRows;
  private final long rangeBytes;

  /** A run's open block. */
  private static final class Cursor {
    final int run;
    final Iterator<Run.Block> unread;
    final List<Span> taken = new ArrayList<>();
    Span block;

    /** The block's first row that is in no range yet. */
    int position;

    Cursor(int run, List<Run.Block> blocks) throws IOException {
      this.run = run;
      this.unread = blocks.iterator();
      this.block = unread.next().read();
      this.position = block.from();
    }

    void takeUpTo(int end) {
      if (end > position) {
        taken.add(new Span(block.rows(), position, end));
        position = end;
      }
    }

    boolean openNext() throws IOException {
      if (!unread.hasNext()) {
        return false;
      }
      block = unread.next().read();
      position = block.from();
      return true;
    }
  }

  /**
   * A concat may split equal keys between ranges, so that a hot key does not make one range huge.
   */
  KeyRanges(List<Run> runs, boolean keepsEqualKeysTogether, long rangeRows, long rangeBytes)
      throws IOException {
    this.keepsEqualKeysTogether = keepsEqualKeysTogether;
    this.rangeRows = rangeRows;
    this.rangeBytes = rangeBytes;
    for (Run run : runs) {
      if (!run.blocks().isEmpty()) {
        cursors.add(new Cursor(cursors.size(), run.blocks()));
      }
    }
    byEnd.addAll(cursors);
  }

  /** The sort is stable, so of equal keys those of earlier runs come first. */
  private static int compareEnds(Cursor one, Cursor other) {
    int order =
        one.block.rows().compare(one.block.to() - 1, other.block.rows(), other.block.to() - 1, 0);
    return order != 0 ? order : Integer.compare(one.run, other.run);
  }

  @Override
  protected @Nullable List<Span> computeNext() {
    try {
      return byEnd.isEmpty() ? endOfData() : nextRange();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<Span> nextRange() throws IOException {
    long rows = 0;
    long bytes = 0;
    Cursor first;
    Span last;
    do {
      first = byEnd.remove();
      last = first.block;
      rows += last.to() - last.from();
      bytes += last.bytes();
      first.takeUpTo(last.to());
      if (first.openNext()) {
        byEnd.add(first);
      }
    } while (!byEnd.isEmpty() && rows < rangeRows && bytes < rangeBytes);

    List<Span> range = new ArrayList<>();
    for (Cursor cursor : cursors) {
      cursor.takeUpTo(endBefore(last, keepsEqualKeysTogether || cursor.run < first.run, cursor));
      range.addAll(cursor.taken);
      cursor.taken.clear();
    }
    return range;
  }

  /** The end of the cursor's rows that come before the last row of {@code cut}. */
  private static int endBefore(Span cut, boolean equalComesBefore, Cursor cursor) {
    int low = cursor.position;
    int high = cursor.block.to();
    while (low < high) {
      int middle = (low + high) >>> 1;
      int order = cursor.block.rows().compare(middle, cut.rows(), cut.to() - 1, 0);
      if (order < 0 || (order == 0 && equalComesBefore)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
