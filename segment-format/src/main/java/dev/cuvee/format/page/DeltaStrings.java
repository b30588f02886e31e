package dev.cuvee.format.page;

import dev.cuvee.format.column.ByteStrings;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Decodes Parquet's DELTA_LENGTH_BYTE_ARRAY, and its DELTA_BYTE_ARRAY, in which each string also
 * shares a prefix with the one before it.
 */
final class DeltaStrings implements ValueDecoder {
  private final PageCursor page;
  private final @Nullable Deltas prefixes;
  private final Deltas lengths;
  private final PageBuffer previous = new PageBuffer();
  private final long[] prefix = new long[1];

  DeltaStrings(PageCursor page, boolean hasPrefixes) {
    this.page = page;
    prefixes = hasPrefixes ? Deltas.takeFrom(page) : null;
    lengths = Deltas.takeFrom(page);
  }

  @Override
  public void read(long[] values, int from, int to, ByteStrings strings) {
    lengths.read(values, from, to);
    if (prefixes != null) {
      for (int i = from; i < to; i++) {
        prefixes.read(prefix, 0, 1);
        previous.truncate(Objects.checkIndex((int) prefix[0], previous.size() + 1));
        previous.write(page.bytes(), page.take((int) values[i]), (int) values[i]);
        values[i] = strings.add(previous.bytes(), 0, previous.size());
      }
      return;
    }
    long total = 0;
    for (int i = from; i < to; i++) {
      total += Integer.toUnsignedLong((int) values[i]);
    }
    int start = page.take(Math.toIntExact(total));
    strings.reserve(to - from, total);
    System.arraycopy(page.bytes(), start, strings.data(), strings.byteCount(), (int) total);
    for (int i = from; i < to; i++) {
      values[i] = strings.addWritten((int) values[i]);
    }
  }

  @Override
  public long longest(int slots) {
    return Math.min(
        page.available(),
        lengths.largest(slots) + (prefixes == null ? 0 : prefixes.largest(slots)));
  }
}
