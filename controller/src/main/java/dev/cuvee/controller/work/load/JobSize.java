package dev.cuvee.controller.work.load;

import dev.cuvee.format.limits.Limit;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.ingest.Origin;
import dev.cuvee.ingest.rows.LoadLimits;
import java.util.concurrent.atomic.AtomicLong;

/** Counts what one request keeps about its segments until they are published together. */
public final class JobSize {
  private static final Limit RECORD_BYTES = LoadLimits.LARGEST.jobRecordBytes();
  private static final int BYTES_PER_METRIC = 200;

  private final AtomicLong bytes = new AtomicLong();

  public void add(Origin origin, SegmentSummary summary) {
    long more = origin.uri().length() + (long) BYTES_PER_METRIC * summary.ledger().metrics().size();
    if (bytes.addAndGet(more) > RECORD_BYTES.max()) {
      throw RECORD_BYTES.exceeded().refusalOf("Send fewer files at a time");
    }
  }
}
