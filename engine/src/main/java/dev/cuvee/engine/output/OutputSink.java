package dev.cuvee.engine.output;

import java.io.IOException;
import java.util.Map;

/** Takes a merge's rows in order, from one thread. */
public interface OutputSink {
  /**
   * Starts a cell: the rows of one bucket, partition and shard. They share no segment with other
   * rows, and their footers get these properties.
   */
  void startCell(Map<String, String> properties) throws IOException;

  void add(Slice slice) throws IOException;
}
