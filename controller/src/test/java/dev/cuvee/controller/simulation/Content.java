package dev.cuvee.controller.simulation;

import java.util.List;
import java.util.Map;

/** What a segment file holds: its rows, and the properties in its footer. */
record Content(List<Row> rows, Map<String, String> properties) {
  static Content of(List<Row> rows) {
    return new Content(rows, Map.of());
  }
}
