package dev.cuvee.minion.worker;

import dev.cuvee.proto.FileRange;
import dev.cuvee.proto.client.RangeSink;
import dev.cuvee.proto.client.SegmentTransfer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A fetch that remembers how far it got, so that its sink sees each byte once over many calls. */
final class ResumableFetch {
  private final String table;
  private final List<FileRange> ranges;
  private final RangeSink sink;
  private int range;
  private long bytesDoneInRange;

  ResumableFetch(String table, List<FileRange> ranges, RangeSink sink) {
    this.table = table;
    this.ranges = ranges;
    this.sink = sink;
  }

  /** Fetches the bytes that the sink has not yet received. */
  void resume(SegmentTransfer transfer) throws IOException {
    int firstRange = range;
    long skipped = bytesDoneInRange;
    List<FileRange> rest = new ArrayList<>(ranges.subList(firstRange, ranges.size()));
    if (skipped > 0) {
      FileRange begun = rest.get(0);
      rest.set(
          0,
          begun.toBuilder()
              .setOffset(begun.getOffset() + skipped)
              .setLength(begun.getLength() - skipped)
              .build());
    }
    transfer.fetch(
        table,
        rest,
        (index, offset, bytes) -> {
          long offsetInRange = index == 0 ? skipped + offset : offset;
          range = firstRange + index;
          bytesDoneInRange = offsetInRange + bytes.remaining();
          sink.accept(range, offsetInRange, bytes);
        });
  }
}
