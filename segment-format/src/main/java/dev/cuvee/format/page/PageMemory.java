package dev.cuvee.format.page;

import dev.cuvee.format.limits.Limit;

/** Counts what the readers of one row group hold together: their pages and dictionaries. */
public final class PageMemory {
  private final Limit limit;
  private long heldBytes;

  public PageMemory(Limit limit) {
    this.limit = limit;
  }

  /** Call before allocating. */
  public void hold(long bytes) {
    heldBytes += bytes;
    if (heldBytes > limit.max()) {
      throw limit.exceeded(limit.subject(), "; write the file with smaller pages or row groups");
    }
  }

  void release(long bytes) {
    heldBytes -= bytes;
  }
}
