package dev.cuvee.format.page;

import dev.cuvee.format.column.ByteStrings;
import java.util.Objects;

/** Decodes Parquet's BYTE_STREAM_SPLIT: all first bytes of the values, then all second ones. */
final class SplitStreams implements ValueDecoder {
  private final LeafLayout leaf;
  private final byte[] bytes;
  private final int start;
  private final int size;
  private final PageBuffer joined = new PageBuffer();
  private int done;

  SplitStreams(LeafLayout leaf, PageCursor page) {
    if (leaf.valueBytes() == 0 || page.available() % leaf.valueBytes() != 0) {
      throw new IllegalStateException("a page's byte streams do not fit its type");
    }
    this.leaf = leaf;
    bytes = page.bytes();
    size = page.available() / leaf.valueBytes();
    start = page.take(page.available());
  }

  @Override
  public void read(long[] values, int from, int to, ByteStrings strings) {
    int count = to - from;
    int width = leaf.valueBytes();
    Objects.checkFromIndexSize(done, count, size);
    joined.truncate(0);
    joined.extend((long) count * width);
    byte[] plain = joined.bytes();
    for (int stream = 0; stream < width; stream++) {
      for (int i = 0, at = start + stream * size + done; i < count; i++) {
        plain[i * width + stream] = bytes[at + i];
      }
    }
    done += count;
    new PlainValues(leaf, new PageCursor(plain, 0, joined.size())).read(values, from, to, strings);
  }

  @Override
  public long longest(int slots) {
    return leaf.valueBytes();
  }
}
