package dev.cuvee.format.partition;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import dev.cuvee.format.column.ByteStrings;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.page.PageBuffer;
import dev.cuvee.format.schema.DataType;
import java.util.List;

/**
 * Druid's {@code murmur3_32_abs}: the hash of a row's values as JSON, such as {@code
 * [["a"],["7"]]}, where a null is an empty list. One thread at a time may use an instance.
 */
public final class ShardHash {
  private static final HashFunction MURMUR = Hashing.murmur3_32_fixed();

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
        json.write('"');
        writeText(vector, i);
        json.write('"');
      }
      json.write(']');
    }
    json.write(']');
    return MURMUR.hashBytes(json.bytes(), 0, json.size()).asInt();
  }

  private void writeText(ColumnVector vector, int index) {
    byte[] text;
    if (vector.column().type() != DataType.STRING && vector.column().type() != DataType.JSON) {
      text = vector.getText(index).getBytes(UTF_8);
    } else if (needsEscapes(vector.strings(), (int) vector.values()[index])) {
      text = JsonStringEncoder.getInstance().quoteAsUTF8(vector.getString(index));
    } else {
      int entry = (int) vector.values()[index];
      ByteStrings strings = vector.strings();
      json.write(strings.data(), strings.start(entry), strings.length(entry));
      return;
    }
    json.write(text, 0, text.length);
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
