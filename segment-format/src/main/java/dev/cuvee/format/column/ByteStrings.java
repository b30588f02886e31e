package dev.cuvee.format.column;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/** A list of byte strings, end to end in one array. Not safe to change from several threads. */
public final class ByteStrings {
  /** Spare bytes after the last string, so that any string can be read in whole words. */
  private static final int PADDING = 32;

  /** Unknown to whoever supplies the data, so that no file can be made to collide. */
  private static final long HASH_SEED = ThreadLocalRandom.current().nextLong();

  private byte[] data;
  private int[] offsets;
  private int size;

  public ByteStrings() {
    this(0, 0);
  }

  public ByteStrings(int expectedCount, int expectedBytes) {
    data = new byte[expectedBytes + PADDING];
    offsets = new int[expectedCount + 1];
  }

  public int size() {
    return size;
  }

  /** The length of all strings together. */
  public int byteCount() {
    return offsets[size];
  }

  public long retainedBytes() {
    return data.length + 4L * offsets.length;
  }

  /** The array that {@link #start} points into. It is valid until the next addition. */
  public byte[] data() {
    return data;
  }

  /** Where a string starts, which is where the one before it ends. */
  public int start(int index) {
    return offsets[index];
  }

  public int length(int index) {
    return offsets[index + 1] - offsets[index];
  }

  public byte[] get(int index) {
    return Arrays.copyOfRange(data, offsets[index], offsets[index + 1]);
  }

  public String text(int index) {
    return new String(data, offsets[index], length(index), UTF_8);
  }

  /** Whether no byte of these strings has its top bit set. */
  public boolean isAscii(int from, int to) {
    int end = offsets[to];
    int at = offsets[from];
    long bits = 0;
    for (; at + Long.BYTES <= end; at += Long.BYTES) {
      bits |= Words.getLong(data, at);
    }
    bits |= Words.getLong(data, at) & lowBytes(end - at);
    return (bits & 0x8080808080808080L) == 0;
  }

  public void clear() {
    size = 0;
  }

  /** Makes room for {@code count} more strings of {@code bytes} in all. */
  public void reserve(int count, long bytes) {
    if (size + count >= offsets.length) {
      offsets = Arrays.copyOf(offsets, Capacity.grow(offsets.length, size + count + 1L));
    }
    long needed = offsets[size] + bytes + PADDING;
    if (needed > data.length) {
      data = Arrays.copyOf(data, Capacity.grow(data.length, needed));
    }
  }

  /** Adds the next {@code length} bytes of {@link #data}, which the caller reserved and filled. */
  public int addWritten(int length) {
    offsets[size + 1] = offsets[size] + length;
    return size++;
  }

  /** Returns the new string's index. */
  public int add(byte[] bytes, int offset, int length) {
    reserve(1, length);
    System.arraycopy(bytes, offset, data, offsets[size], length);
    return addWritten(length);
  }

  public int add(byte[] bytes) {
    return add(bytes, 0, bytes.length);
  }

  public int add(ByteStrings source, int index) {
    int from = source.offsets[index];
    int length = source.offsets[index + 1] - from;
    reserve(1, length);
    source.copy(from, length, data, offsets[size]);
    return addWritten(length);
  }

  public void addAll(ByteStrings source, int from, int to) {
    int bytes = source.offsets[to] - source.offsets[from];
    reserve(to - from, bytes);
    System.arraycopy(source.data, source.offsets[from], data, offsets[size], bytes);
    int shift = offsets[size] - source.offsets[from];
    for (int i = 1; i <= to - from; i++) {
      offsets[size + i] = source.offsets[from + i] + shift;
    }
    size += to - from;
  }

  /** Adds the source's strings at the first {@code count} of the given indexes. */
  public void addPicked(ByteStrings source, int[] picks, int count) {
    reserve(count, 0);
    int[] from = source.offsets;
    int[] to = offsets;
    int first = size;
    long end = to[first];
    for (int i = 0; i < count; i++) {
      end += from[picks[i] + 1] - from[picks[i]];
      to[first + i + 1] = (int) end;
    }
    reserve(count, end - to[first]);
    for (int i = 0; i < count; i++) {
      source.copy(from[picks[i]], to[first + i + 1] - to[first + i], data, to[first + i]);
    }
    size += count;
  }

  /** Copies part of {@link #data}. It may overwrite up to 32 bytes of the target past the end. */
  public void copy(int from, int length, byte[] target, int at) {
    if (length > PADDING) {
      System.arraycopy(data, from, target, at, length);
    } else {
      // A copy of constant length compiles to a few moves, with no call and no branch.
      for (int word = 0; word < PADDING; word += Long.BYTES) {
        Words.putLong(target, at + word, Words.getLong(data, from + word));
      }
    }
  }

  /** Orders by unsigned bytes, which for UTF-8 is by code point. */
  public int compare(int index, ByteStrings other, int otherIndex) {
    return Arrays.compareUnsigned(
        data,
        offsets[index],
        offsets[index + 1],
        other.data,
        other.offsets[otherIndex],
        other.offsets[otherIndex + 1]);
  }

  public boolean same(int index, ByteStrings other, int otherIndex) {
    int length = length(index);
    if (length != other.length(otherIndex)) {
      return false;
    }
    int mine = offsets[index];
    int theirs = other.offsets[otherIndex];
    int whole = length & ~7;
    for (int at = 0; at < whole; at += Long.BYTES) {
      if (Words.getLong(data, mine + at) != Words.getLong(other.data, theirs + at)) {
        return false;
      }
    }
    long tail = Words.getLong(data, mine + whole) ^ Words.getLong(other.data, theirs + whole);
    return (tail & lowBytes(length & 7)) == 0;
  }

  /**
   * Up to 7 bytes from {@code depth} on, then their count: as numbers, these order like strings.
   */
  public long prefix(int index, int depth) {
    int count = Math.min(length(index) - depth, 7);
    long bytes = Words.getLong(data, offsets[index] + depth) & lowBytes(count);
    return Long.reverseBytes(bytes) | count;
  }

  /** Holds within one process only. */
  public long hash(int index) {
    return hash(index, HASH_SEED);
  }

  /** The same in every process that has the seed. */
  public long hash(int index, long seed) {
    int from = offsets[index];
    int length = length(index);
    int whole = length & ~7;
    // Unmixed, a longer length and a different first byte could cancel out.
    long hash = mix(seed + length);
    for (int at = 0; at < whole; at += Long.BYTES) {
      hash = mix(hash ^ Words.getLong(data, from + at));
    }
    return mix(hash ^ (Words.getLong(data, from + whole) & lowBytes(length & 7)));
  }

  /** Spreads a number's bits. */
  public static long mix(long value) {
    long factor = 0x9E3779B97F4A7C15L;
    return Math.multiplyHigh(value, factor) ^ (value * factor);
  }

  private static long lowBytes(int count) {
    return (1L << (count * 8)) - 1;
  }
}
