package dev.cuvee.format.partition;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.page.PageBuffer;
import dev.cuvee.format.schema.DataType;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Druid's {@code murmur3_32_abs}: the hash of a row's values as JSON, such as {@code
 * [["a"],["7"]]}, where a null is an empty list. One thread at a time may use an instance.
 */
public final class ShardHash {
  private static final HashFunction MURMUR = Hashing.murmur3_32_fixed();

  private static final ObjectMapper JACKSON = new ObjectMapper();

  private final PageBuffer json = new PageBuffer();

  public static int shardOf(int hash, int shards) {
    return Math.abs(hash % shards);
  }

  /** Each row's hash. The vectors are equally long, and there is at least one. */
  public int[] hashes(List<ColumnVector> vectors) {
    ColumnVector first = vectors.get(0);
    int[] hashes = new int[first.rowCount()];
    boolean byEntry =
        vectors.size() == 1 && first.column().type().isByteString() && !first.column().multiValue();
    // By dictionary entry, the first row that had it, plus one.
    int[] seenAt = new int[byEntry ? first.strings().size() : 0];
    for (int row = 0; row < hashes.length; row++) {
      int entry = byEntry && !first.isNull(row) ? (int) first.values()[row] : -1;
      if (entry >= 0 && seenAt[entry] > 0) {
        hashes[row] = hashes[seenAt[entry] - 1];
      } else {
        hashes[row] = hash(vectors, row);
        if (entry >= 0) {
          seenAt[entry] = row + 1;
        }
      }
    }
    return hashes;
  }

  /**
   * Each row's hash where no dimensions are named. Druid then takes the time and the dimensions
   * that have a value, as in {@code [1000,{"a":["x"],"b":["1","2"]}]}, with names and values in
   * order.
   */
  public int[] hashesOfWholeRows(long[] millis, List<ColumnVector> dimensions, int rows) {
    List<ColumnVector> byName =
        dimensions.stream().sorted(comparing(vector -> vector.column().name())).toList();
    List<byte[]> names = byName.stream().map(vector -> asJson(vector.column().name())).toList();
    int[] hashes = new int[rows];
    for (int row = 0; row < rows; row++) {
      json.truncate(0);
      json.write('[');
      write(Long.toString(millis[row]).getBytes(UTF_8));
      json.write(',');
      json.write('{');
      int start = json.size();
      for (int column = 0; column < byName.size(); column++) {
        ColumnVector vector = byName.get(column);
        if (!vector.isNull(row) && vector.firstValue(row) < vector.firstValue(row + 1)) {
          if (json.size() > start) {
            json.write(',');
          }
          write(names.get(column));
          json.write(':');
          writeSortedValues(vector, vector.firstValue(row), vector.firstValue(row + 1));
        }
      }
      json.write('}');
      json.write(']');
      hashes[row] = MURMUR.hashBytes(json.bytes(), 0, json.size()).asInt();
    }
    return hashes;
  }

  private void writeSortedValues(ColumnVector vector, int first, int end) {
    if (end - first == 1 && !hasFourByteCharacter(vector, first)) {
      json.write('[');
      writeQuoted(vector, first);
      json.write(']');
    } else {
      write(
          asJson(
              IntStream.range(first, end).mapToObj(vector::getText).distinct().sorted().toList()));
    }
  }

  /** Jackson, and so Druid, writes such a character as two escapes. */
  private static boolean hasFourByteCharacter(ColumnVector vector, int index) {
    if (!isText(vector)) {
      return false;
    }
    ByteStrings strings = vector.strings();
    int entry = (int) vector.values()[index];
    boolean found = false;
    for (int at = strings.start(entry); at < strings.start(entry + 1); at++) {
      found |= (strings.data()[at] & 0xff) >= 0xf0;
    }
    return found;
  }

  private static boolean isText(ColumnVector vector) {
    return vector.column().type() == DataType.STRING || vector.column().type() == DataType.JSON;
  }

  private static byte[] asJson(Object value) {
    try {
      return JACKSON.writeValueAsBytes(value);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void write(byte[] bytes) {
    json.write(bytes, 0, bytes.length);
  }

  private int hash(List<ColumnVector> vectors, int row) {
    json.truncate(0);
    for (ColumnVector vector : vectors) {
      json.write(json.size() == 0 ? '[' : ',');
      json.write('[');
      int first = vector.firstValue(row);
      for (int i = first, end = vector.isNull(row) ? 0 : vector.firstValue(row + 1); i < end; i++) {
        if (i > first) {
          json.write(',');
        }
        writeQuoted(vector, i);
      }
      json.write(']');
    }
    json.write(']');
    return MURMUR.hashBytes(json.bytes(), 0, json.size()).asInt();
  }

  private void writeQuoted(ColumnVector vector, int index) {
    json.write('"');
    if (!isText(vector)) {
      write(vector.getText(index).getBytes(UTF_8));
    } else if (needsEscapes(vector.strings(), (int) vector.values()[index])) {
      write(JsonStringEncoder.getInstance().quoteAsUTF8(vector.getString(index)));
    } else {
      int entry = (int) vector.values()[index];
      ByteStrings strings = vector.strings();
      json.write(strings.data(), strings.start(entry), strings.length(entry));
    }
    json.write('"');
  }

  private static boolean needsEscapes(ByteStrings strings, int entry) {
    byte[] data = strings.data();
    boolean found = false;
    for (int at = strings.start(entry); at < strings.start(entry + 1); at++) {
      found |= (data[at] & 0xff) < ' ' || data[at] == '"' || data[at] == '\\';
    }
    return found;
  }
}
