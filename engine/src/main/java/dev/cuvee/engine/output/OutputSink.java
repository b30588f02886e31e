package dev.cuvee.engine.output;

import java.io.IOException;
import java.util.Map;

/** Takes a merge's rows in order, from one thread. */
public interface OutputSink {
  /** The rows that follow share no segment with those before, and have these footer properties. */
  void startCell(Map<String, String> properties) throws IOException;

  void add(Slice slice) throws IOException;
}
