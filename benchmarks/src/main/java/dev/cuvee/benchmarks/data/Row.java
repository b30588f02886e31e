package dev.cuvee.benchmarks.data;

import java.util.SplittableRandom;

/**
 * The row being generated. All fields of a data set draw from one sequence, in their order.
 *
 * @param index its place in the data set, from 0
 * @param count the number of rows in the data set
 * @param startMs the start of its file's share of the data set's time
 * @param endMs the end of that share, exclusive
 */
record Row(SplittableRandom random, long seed, long index, long count, long startMs, long endMs) {
  /** A sequence that starts afresh at each call, so that several fields can draw one value. */
  SplittableRandom own() {
    return new SplittableRandom((seed << 32) + index);
  }

  int uniform(int values) {
    return random.nextInt(values);
  }

  /** One of {@code values} ranks, from 0. Each doubling of the rank is about equally likely. */
  int zipf(int values) {
    int rank = (int) Math.pow(values + 1, random.nextDouble());
    return Math.min(rank, values) - 1;
  }

  boolean onceIn(int times) {
    return uniform(times) == 0;
  }

  long time() {
    return random.nextLong(startMs, endMs);
  }
}
