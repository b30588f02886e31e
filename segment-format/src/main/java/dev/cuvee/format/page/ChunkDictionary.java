package dev.cuvee.format.page;

import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.column.StringDictionary;
import dev.cuvee.format.schema.DataType;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.IntToLongFunction;
import java.util.stream.LongStream;
import org.apache.parquet.format.Encoding;
import org.jspecify.annotations.Nullable;

/** The distinct values of a chunk, where there are few enough for a dictionary to save space. */
final class ChunkDictionary {
  /** With more numbers than this, deltas are about as small as codes. */
  private static final int MOST_NUMBERS = 1 << 16;

  private static final int MOST_SORTED_NUMBERS = 256;

  /** A smaller chunk is quicker to try than to sample. */
  private static final int FEWEST_SAMPLED = 2048;

  final long[] entries;
  final int size;
  final ByteStrings strings;

  private ChunkDictionary(long[] entries, int size, ByteStrings strings) {
    this.entries = entries;
    this.size = size;
    this.strings = strings;
  }

  /**
   * Fills {@code codes} and returns their dictionary, or returns null if it would not save space.
   */
  static @Nullable ChunkDictionary build(
      ChunkForm form, long[] values, int count, ByteStrings strings, long[] codes) {
    DataType type = form.column().type();
    boolean hasDeltas = DirectValues.encodingOf(form) == Encoding.DELTA_BINARY_PACKED;
    if (type == DataType.BOOLEAN || count == 0 || (hasDeltas && risesOften(values, count))) {
      return null;
    }
    return type.isByteString()
        ? ofStrings(values, count, strings, codes)
        : ofNumbers(values, count, codes);
  }

  /** Sorted numbers, such as times, have deltas that are smaller than a long dictionary. */
  private static boolean risesOften(long[] values, int count) {
    int rises = 0;
    for (int i = 1; i < count; i++) {
      if (values[i] < values[i - 1]) {
        return false;
      }
      rises += values[i] > values[i - 1] ? 1 : 0;
    }
    return rises > MOST_SORTED_NUMBERS;
  }

  private static @Nullable ChunkDictionary ofNumbers(long[] values, int count, long[] codes) {
    int limit = Math.min(MOST_NUMBERS, count / 4);
    if (!mayFit(limit, count, i -> values[i])) {
      return null;
    }
    NumberDictionary dictionary = new NumberDictionary();
    if (!dictionary.encode(values, count, codes, limit)) {
      return null;
    }
    return new ChunkDictionary(dictionary.entries(), dictionary.size(), new ByteStrings());
  }

  private static @Nullable ChunkDictionary ofStrings(
      long[] values, int count, ByteStrings strings, long[] codes) {
    int limit = count / 2;
    if (strings.size() > limit && !mayFit(limit, count, i -> strings.hash((int) values[i]))) {
      return null;
    }
    StringDictionary dictionary = new StringDictionary();
    // Rows that share a string are looked up once. 0 is a string not yet met.
    int[] codePlusOne = new int[strings.size()];
    for (int i = 0; i < count; i++) {
      int index = (int) values[i];
      if (codePlusOne[index] == 0) {
        codePlusOne[index] = dictionary.codeOf(strings, index) + 1;
        if (codePlusOne[index] > limit) {
          return null;
        }
      }
      codes[i] = codePlusOne[index] - 1L;
    }
    int size = dictionary.entries().size();
    return new ChunkDictionary(LongStream.range(0, size).toArray(), size, dictionary.entries());
  }

  /**
   * Judges from a sample whether there may be at most {@code limit} distinct keys: s draws from k
   * keys repeat at least about s * s / 2k times.
   */
  private static boolean mayFit(int limit, int count, IntToLongFunction key) {
    if (count < FEWEST_SAMPLED) {
      return true;
    }
    int draws = (int) (16 * Math.sqrt(limit));
    SplittableRandom random = new SplittableRandom(count);
    long[] sample = new long[draws];
    Arrays.setAll(sample, draw -> key.applyAsLong(random.nextInt(count)));
    return new NumberDictionary().encode(sample, draws, sample, draws - 16 * 16 / 2);
  }
}
