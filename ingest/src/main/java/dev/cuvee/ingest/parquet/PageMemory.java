package dev.cuvee.ingest.parquet;

import dev.cuvee.format.limits.Limit;

/** Counts what the readers of one row group hold together: pages, dictionaries and decoders. */
final class PageMemory {
  private final Limit limit;
  private long heldBytes;

  PageMemory(Limit limit) {
    this.limit = limit;
  }

  /** Call before allocating. */
  void hold(long bytes) {
    heldBytes += bytes;
    if (heldBytes > limit.max()) {
      throw limit.exceeded(limit.subject(), "; write the file with smaller pages or row groups");
    }
  }

  void release(long bytes) {
    heldBytes -= bytes;
  }
}
