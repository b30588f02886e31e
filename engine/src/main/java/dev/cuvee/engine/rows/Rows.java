package dev.cuvee.engine.rows;

import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.column.Capacity;
import java.util.Arrays;

/**
 * Rows of one shape: an array for each word and a list for each string. A word may hold several
 * narrow columns, so moving a row costs far less than a move for each column.
 */
public final class Rows {
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private final RowShape shape;
  private final int[] key;
  private final long[][] words;
  private final ByteStrings[] strings;
  private int count;

  public Rows(RowShape shape) {
    this.shape = shape;
    this.key = shape.key().toArray();
    this.words = new long[shape.words()][0];
    this.strings = new ByteStrings[shape.strings()];
    Arrays.setAll(strings, index -> new ByteStrings());
  }

  public RowShape shape() {
    return shape;
  }

  public int count() {
    return count;
  }

  /** One word of every row. The array may be longer, and moves when rows are added. */
  public long[] word(int index) {
    return words[index];
  }

  public ByteStrings strings(int index) {
    return strings[index];
  }

  /** The size of some of the rows. */
  public long bytes(int from, int to) {
    long bytes = (long) (to - from) * shape.fixedBytes();
    for (ByteStrings list : strings) {
      bytes += list.start(to) - list.start(from);
    }
    return bytes;
  }

  /** Halves the rows between the bounds until they fit, or one is left, and returns their end. */
  public int endWithin(int from, int to, long mostBytes) {
    int end = to;
    while (end - from > 1 && bytes(from, end) > mostBytes) {
      end = from + (end - from) / 2;
    }
    return end;
  }

  /** The size of the arrays, used or not. */
  public long retainedBytes() {
    return Arrays.stream(words).mapToLong(word -> (long) word.length * Long.BYTES).sum()
        + Arrays.stream(strings).mapToLong(ByteStrings::retainedBytes).sum();
  }

  public Rows clear() {
    count = 0;
    for (ByteStrings list : strings) {
      list.clear();
    }
    return this;
  }

  /** Adds rows, and returns the first. The caller sets their words and adds their strings. */
  public int extend(int more) {
    int first = count;
    count = Math.addExact(count, more);
    for (int index = 0; index < words.length; index++) {
      if (words[index].length < count) {
        words[index] = Arrays.copyOf(words[index], Capacity.grow(words[index].length, count));
      }
    }
    return first;
  }

  /** The source may have more words and strings, which are left out. */
  public void addAll(Rows source, int from, int to) {
    int first = extend(to - from);
    for (int index = 0; index < words.length; index++) {
      System.arraycopy(source.words[index], from, words[index], first, to - from);
    }
    for (int index = 0; index < strings.length; index++) {
      strings[index].addAll(source.strings[index], from, to);
    }
  }

  /** New rows: the picked ones in the order given, with as much of each as the shape has. */
  public Rows gather(int[] picks, int pickCount, RowShape part) {
    Rows result = new Rows(shape);
    result.extend(pickCount);
    for (int index = 0; index < part.words(); index++) {
      result.gatherWord(this, index, picks);
    }
    for (int index = 0; index < part.strings(); index++) {
      result.gatherStrings(this, index, picks);
    }
    return result;
  }

  /** Sets one word of every row from the picked rows of the source. */
  public void gatherWord(Rows source, int index, int[] picks) {
    long[] from = source.words[index];
    long[] to = words[index];
    for (int row = 0; row < count; row++) {
      to[row] = from[picks[row]];
    }
  }

  /** Sets one string of every row from the picked rows of the source. */
  public void gatherStrings(Rows source, int index, int[] picks) {
    strings[index].addPicked(source.strings[index], picks, count);
  }

  /** Hashes the keys of some rows into the start of the array. The high bits are the best mixed. */
  public void hashKeys(int from, int length, long[] hashes) {
    Arrays.fill(hashes, 0, length, 0);
    for (int part : key) {
      if (part >= 0) {
        long[] word = words[part];
        for (int i = 0; i < length; i++) {
          // Keys fill a word from the top, and a product carries bits only upwards.
          long mixed = hashes[i] + word[from + i];
          hashes[i] = (mixed ^ (mixed >>> 32)) * GOLDEN_RATIO;
        }
      } else {
        ByteStrings list = strings[~part];
        for (int i = 0; i < length; i++) {
          hashes[i] = (hashes[i] + list.hash(from + i)) * GOLDEN_RATIO;
        }
      }
    }
  }

  /** Compares keys, from one of their parts on. */
  public int compare(int row, Rows other, int otherRow, int firstPart) {
    for (int at = firstPart; at < key.length; at++) {
      int part = key[at];
      int order =
          part >= 0
              ? Long.compareUnsigned(words[part][row], other.words[part][otherRow])
              : strings[~part].compare(row, other.strings[~part], otherRow);
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }
}
