package dev.cuvee.controller.advice.preview;

import dev.cuvee.proto.SegmentRecord;
import java.util.Collection;

/** An amount of data. */
record Volume(long segments, long rows, long bytes) {
  static final Volume NONE = new Volume(0, 0, 0);

  static Volume of(SegmentRecord segment) {
    return new Volume(1, segment.getRows(), segment.getBytes());
  }

  static Volume of(Collection<SegmentRecord> segments) {
    return segments.stream().map(Volume::of).reduce(NONE, Volume::plus);
  }

  Volume plus(Volume other) {
    return new Volume(segments + other.segments, rows + other.rows, bytes + other.bytes);
  }

  /** Whole shares in proportion to the weights, which add up to the total. */
  static long[] apportion(long total, double[] weights) {
    double sum = 0;
    for (double weight : weights) {
      sum += weight;
    }
    long[] shares = new long[weights.length];
    double weighed = 0;
    long given = 0;
    for (int i = 0; i < shares.length; i++) {
      weighed += weights[i];
      shares[i] = (weighed >= sum ? total : Math.round(total * (weighed / sum))) - given;
      given += shares[i];
    }
    return shares;
  }
}
