package dev.cuvee.controller.simulation;

import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What a restore may bring back of one table: the rows that were visible at some moment no earlier
 * than the last acknowledged write. Writes are numbered by the {@link Judge}.
 */
final class Durability {
  private final NavigableMap<Integer, Long> rowsByWrite = new TreeMap<>(Map.of(0, 0L));
  private final NavigableSet<Integer> restores = new TreeSet<>();
  private int lastAcknowledged;

  void saw(int write, long rows) {
    rowsByWrite.put(write, rows);
  }

  void restored(int write, long rows) {
    saw(write, rows);
    restores.add(write);
    check(lastAcknowledged, write);
  }

  /** An answer may come so late that the restore is already over. */
  void acknowledged(int write) {
    lastAcknowledged = Math.max(lastAcknowledged, write);
    restores.tailSet(write, false).forEach(restore -> check(write, restore));
  }

  private void check(int acknowledged, int restore) {
    long rows = rowsByWrite.get(restore);
    Map.Entry<Integer, Long> earliest = rowsByWrite.floorEntry(acknowledged);
    if (!rowsByWrite.subMap(earliest.getKey(), restore).containsValue(rows)) {
      throw new Violation(
          "The restore brought back rows %s, but %s were acknowledged",
          Row.numbers(rows), Row.numbers(earliest.getValue()));
    }
  }
}
