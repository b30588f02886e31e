package dev.cuvee.ingest.rows;

import com.google.common.base.Utf8;
import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.text.BadValueException;
import dev.cuvee.format.time.Micros;
import dev.cuvee.ingest.rows.SourceColumn.Stored;
import java.util.Arrays;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Fills one field's vector from a column of a batch. The rules for values stay with the {@link
 * FieldLoader}. This class only asks it less often: once for each dictionary entry, or for the
 * least and the greatest of many numbers.
 */
final class ColumnLoader {
  private static final long MICROS_PER_SECOND = 1_000_000;
  private static final long NANOS_PER_MICRO = 1_000;
  private static final byte HAS_VALUE = 1;
  private static final byte HAS_NONE = 2;

  final FieldLoader field;
  final ColumnVector vector;
  private final Predicate<Object> addValue;
  private final boolean keepsText;

  // What each entry of a dictionary became in the vector. The state of one not yet met is 0.
  private @Nullable ColumnVector dictionary;
  private byte[] entryStates = {};
  private long[] entryWords = {};

  /**
   * {@code addValue} adds a row, or returns false for a value that counts as missing. {@code
   * keepsText} says that it would store any text as it is.
   */
  ColumnLoader(
      FieldLoader field, ColumnVector vector, Predicate<Object> addValue, boolean keepsText) {
    this.field = field;
    this.vector = vector;
    this.addValue = addValue;
    this.keepsText = keepsText;
  }

  /** Call when the vector has been emptied, since its strings are gone. */
  void forgetEntries() {
    dictionary = null;
  }

  /**
   * Adds the rows, which have no value if the column is null.
   *
   * @return the bytes of the strings that rows share with earlier ones
   * @throws BadValueException which leaves some of the rows in the vector
   */
  long add(@Nullable SourceColumn column, int from, int to) {
    if (column == null || column instanceof SourceColumn.Constant) {
      return addRepeated(column == null ? null : column.value(from), to - from);
    }
    if (column instanceof Stored stored && !vector.column().multiValue()) {
      if (field.takesRangesOf(stored.meaning().plainType()) && addNumbers(stored, from, to)) {
        return 0;
      }
      ColumnVector entries = stored.dictionary();
      if (entries != null) {
        return addCoded(stored, entries, from, to);
      }
      if (isText(stored) && stored.cells().nullCount() == 0 && addAscii(stored, from, to)) {
        return 0;
      }
      for (int row = from; row < to; row++) {
        addOrMissing(!stored.isNull(row) && addStored(stored, row));
      }
      return 0;
    }
    for (int row = from; row < to; row++) {
      Object value = column.value(row);
      addOrMissing(value != null && addValue.test(value));
    }
    return 0;
  }

  /** Adds one row, unless the value counts as missing. */
  void addIfPresent(Object value) {
    var unused = addValue.test(value);
  }

  private void addOrMissing(boolean wasAdded) {
    if (!wasAdded) {
      field.addMissing();
    }
  }

  private long addRepeated(@Nullable Object value, int count) {
    addOrMissing(value != null && addValue.test(value));
    int last = vector.rowCount() - 1;
    if (vector.isNull(last)) {
      vector.addNulls(count - 1);
      return 0;
    }
    vector.repeatLastRow(count - 1);
    return vector.rowBytes(last) * (count - 1);
  }

  private boolean isText(Stored stored) {
    return keepsText && stored.meaning().plainType() == DataType.STRING;
  }

  /** A block without nulls has its strings in the order of its rows. */
  private boolean addAscii(Stored stored, int from, int to) {
    ByteStrings strings = stored.strings();
    if (!strings.isAscii(stored.offset() + from, stored.offset() + to)) {
      return false;
    }
    int firstString = vector.strings().size();
    vector.strings().addAll(strings, stored.offset() + from, stored.offset() + to);
    int first = vector.extend(to - from);
    long[] words = vector.values();
    for (int i = 0; i < to - from; i++) {
      words[first + i] = (long) firstString + i;
    }
    return true;
  }

  private boolean addStored(Stored stored, int row) {
    long word = stored.word(row);
    ByteStrings strings = stored.strings();
    int index = (int) word;
    if (isText(stored)
        && (strings.isAscii(index, index + 1)
            || Utf8.isWellFormed(strings.data(), strings.start(index), strings.length(index)))) {
      vector.addLong(vector.strings().add(strings, index));
      return true;
    }
    return addValue.test(stored.meaning().valueOf(word, strings));
  }

  private long addCoded(Stored stored, ColumnVector entries, int from, int to) {
    useDictionary(entries);
    boolean hasStrings = vector.column().type().isByteString();
    long[] codes = stored.cells().values();
    long sharedBytes = 0;
    boolean hasNulls = stored.cells().nullCount() > 0;
    for (int row = from; row < to; row++) {
      int code = (int) codes[stored.offset() + row];
      byte state = hasNulls && stored.isNull(row) ? HAS_NONE : entryStates[code];
      if (state == HAS_VALUE) {
        vector.addLong(entryWords[code]);
        sharedBytes += hasStrings ? vector.strings().length((int) entryWords[code]) : 0;
      } else if (state == HAS_NONE) {
        field.addMissing();
      } else if (addStored(stored, row)) {
        entryStates[code] = HAS_VALUE;
        entryWords[code] = vector.values()[vector.valueCount() - 1];
      } else {
        entryStates[code] = HAS_NONE;
        field.addMissing();
      }
    }
    return sharedBytes;
  }

  @SuppressWarnings("ReferenceEquality") // Each chunk's dictionary is a vector of its own.
  private void useDictionary(ColumnVector entries) {
    if (dictionary != entries) {
      dictionary = entries;
      entryStates = new byte[entries.rowCount()];
      entryWords = new long[entries.rowCount()];
    }
  }

  /** False, with nothing added, if the numbers cannot all be stored as they are. */
  private boolean addNumbers(Stored stored, int from, int to) {
    int count = to - from;
    int first = vector.extend(count);
    long[] words = vector.values();
    int present = gather(stored, from, to, words, first);
    boolean isFloating = vector.column().type().isFloating();
    if (isFloating
        ? !dropSignsOfZeros(words, first, present)
        : !isInRange(stored, first, present) || !toMicros(stored, first, present)) {
      vector.truncate(first);
      return false;
    }
    words = vector.values();

    if (present < count) {
      long[] numbers = Arrays.copyOfRange(words, first, first + present);
      vector.truncate(first);
      for (int row = from, next = 0; row < to; row++) {
        if (stored.isNull(row)) {
          field.addMissing();
        } else {
          vector.addLong(numbers[next++]);
        }
      }
    }
    return true;
  }

  /** Brings a TIMESTAMP's numbers to its unit. False if that would cut one. */
  private boolean toMicros(Stored stored, int first, int count) {
    long units = stored.meaning().unitsPerSecond();
    if (vector.column().type() != DataType.TIMESTAMP || units == MICROS_PER_SECOND) {
      return true;
    }
    long[] words = vector.values();
    long cut = 0;
    for (int i = first; i < first + count; i++) {
      cut |= units > MICROS_PER_SECOND ? words[i] % NANOS_PER_MICRO : 0;
      words[i] = units > MICROS_PER_SECOND ? words[i] / NANOS_PER_MICRO : Micros.ofMillis(words[i]);
    }
    return cut == 0;
  }

  /** Copies the values that are not null, and returns their count. */
  private static int gather(Stored stored, int from, int to, long[] words, int first) {
    if (stored.cells().nullCount() == 0 && stored.dictionary() == null) {
      System.arraycopy(stored.cells().values(), stored.offset() + from, words, first, to - from);
      return to - from;
    }
    int next = first;
    for (int row = from; row < to; row++) {
      if (!stored.isNull(row)) {
        words[next++] = stored.word(row);
      }
    }
    return next - first;
  }

  /** False if there is a NaN, which counts as missing. */
  private static boolean dropSignsOfZeros(long[] words, int first, int count) {
    for (int i = first; i < first + count; i++) {
      double number = Double.longBitsToDouble(words[i]);
      if (Double.isNaN(number)) {
        return false;
      }
      words[i] = Double.doubleToRawLongBits(number + 0.0);
    }
    return true;
  }

  private boolean isInRange(Stored stored, int first, int count) {
    long[] words = vector.values();
    long least = Long.MAX_VALUE;
    long greatest = Long.MIN_VALUE;
    for (int i = first; i < first + count; i++) {
      least = Math.min(least, words[i]);
      greatest = Math.max(greatest, words[i]);
    }
    return count == 0 || (isTaken(stored, least) && isTaken(stored, greatest));
  }

  /** Has the field load the number as one more row, and takes that back. */
  private boolean isTaken(Stored stored, long word) {
    int row = vector.rowCount();
    boolean isTaken =
        addValue.test(stored.meaning().valueOf(word, stored.strings()))
            && (vector.column().type() == DataType.TIMESTAMP || vector.values()[row] == word);
    vector.truncate(row);
    return isTaken;
  }
}
