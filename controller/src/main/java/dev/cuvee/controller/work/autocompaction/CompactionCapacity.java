package dev.cuvee.controller.work.autocompaction;

import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.CompactionLimits;

/**
 * How much of the cluster automatic compaction may use.
 *
 * @param priorityTable goes before the others; empty for none
 */
public record CompactionCapacity(double slotRatio, int maxSlots, String priorityTable) {
  private static final double DEFAULT_SLOT_RATIO = 0.1;

  public CompactionCapacity {
    if (!(slotRatio >= 0 && slotRatio <= 1)) {
      throw new InvalidInputException(
          "compactionTaskSlotRatio is %s; use a number from 0 to 1".formatted(slotRatio));
    }
    if (maxSlots < 0) {
      throw new InvalidInputException(
          "maxCompactionTaskSlots is %d; use 0 or more".formatted(maxSlots));
    }
  }

  public static CompactionCapacity in(CatalogState state) {
    return of(state.cluster().getCompactionLimits());
  }

  public static CompactionCapacity of(CompactionLimits stored) {
    return new CompactionCapacity(
        stored.hasSlotRatio() ? stored.getSlotRatio() : DEFAULT_SLOT_RATIO,
        stored.hasMaxSlots() ? stored.getMaxSlots() : Integer.MAX_VALUE,
        stored.getPriorityTable());
  }

  CompactionLimits toRecord() {
    return CompactionLimits.newBuilder()
        .setSlotRatio(slotRatio)
        .setMaxSlots(maxSlots)
        .setPriorityTable(priorityTable)
        .build();
  }

  /** How many tasks may be open at once. */
  int capacity(int allSlots) {
    return Math.max(1, Math.min(maxSlots, (int) (slotRatio * allSlots)));
  }
}
