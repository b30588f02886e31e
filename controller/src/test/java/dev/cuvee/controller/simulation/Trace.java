package dev.cuvee.controller.simulation;

import com.google.common.base.Joiner;
import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What a run did, in order. It is turned into text only when asked. */
final class Trace {
  private record Line(Instant time, int depth, List<Object> words) {}

  private final InstantSource clock;
  private final List<Line> lines = new ArrayList<>();
  private final Multiset<Event> counts = EnumMultiset.create(Event.class);
  private int depth;

  Trace(InstantSource clock) {
    this.clock = clock;
  }

  /** Counts each word that is an {@link Event}. The words must not change afterwards. */
  void note(Object... words) {
    lines.add(new Line(clock.instant(), depth, Arrays.asList(words)));
    for (Object word : words) {
      if (word instanceof Event event) {
        counts.add(event);
      }
    }
  }

  /** Indents what happens in the middle of another call. */
  void nest(Runnable steps) {
    depth++;
    steps.run();
    depth--;
  }

  int depth() {
    return depth;
  }

  Multiset<Event> counts() {
    return counts;
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    for (Line line : lines) {
      text.append("%1$td %1$tT ".formatted(line.time().atOffset(ZoneOffset.UTC)))
          .append("|   ".repeat(line.depth()))
          .append(Joiner.on(' ').join(line.words()))
          .append('\n');
    }
    return text.toString();
  }
}
