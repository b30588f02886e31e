package dev.cuvee.ingest.guess;

import com.google.common.base.Splitter;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.time.TimeGrain;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code --rollup} says: ever coarser steps for ever older rows, as in {@code 5m@7d,1h@90d}.
 */
public record Ladder(List<Step> steps) {
  /** Four years of months, which show every length that a month can have. */
  private static final int BORDERS_TO_CHECK = 48;

  /**
   * One rounding.
   *
   * @param age null for a first step that waits only for the buffer
   */
  public record Step(TimeGrain rounding, @Nullable Age age) {
    Duration waitsFor(Duration buffer) {
      return age == null ? buffer : age.length();
    }

    @Override
    public String toString() {
      return age == null ? rounding.toString() : rounding + "@" + age;
    }
  }

  static Ladder parse(String text, Duration buffer) {
    List<Step> steps = new ArrayList<>();
    for (String part : Splitter.on(',').split(text)) {
      List<String> halves = Splitter.on('@').limit(2).splitToList(part);
      Step step =
          new Step(
              grain("--rollup", halves.get(0)),
              halves.size() == 1 ? null : Age.parse("--rollup", halves.get(1)));
      if (step.waitsFor(buffer).compareTo(buffer) < 0) {
        throw invalid("the age of %s is less than --buffer, for which all merges wait", step);
      }
      if (!steps.isEmpty()) {
        checkFollows(steps.get(steps.size() - 1), step, buffer);
      }
      steps.add(step);
    }
    return new Ladder(List.copyOf(steps));
  }

  static TimeGrain grain(String flag, String period) {
    try {
      return TimeGrain.of(period, ZoneOffset.UTC);
    } catch (InvalidInputException e) {
      throw new InvalidInputException(flag + ": " + e.getMessage(), e);
    }
  }

  Step last() {
    return steps.get(steps.size() - 1);
  }

  boolean hasAges() {
    return last().age() != null;
  }

  private static void checkFollows(Step earlier, Step later, Duration buffer) {
    if (later.age() == null) {
      throw invalid("%1$s needs the age from which it applies, as in %1$s@90d", later);
    }
    if (later.waitsFor(buffer).compareTo(earlier.waitsFor(buffer)) <= 0) {
      throw invalid("%s must have a greater age than %s; list the youngest first", later, earlier);
    }
    if (later.rounding().nominalMs() <= earlier.rounding().nominalMs()) {
      throw invalid("%s must be coarser than %s, as lost detail cannot come back", later, earlier);
    }
    if (!nests(earlier.rounding(), later.rounding())) {
      throw invalid(
          "steps of %s do not nest in steps of %s, so rows would land in the wrong one; make each a multiple of the one before",
          earlier.rounding(), later.rounding());
    }
  }

  private static boolean nests(TimeGrain fine, TimeGrain coarse) {
    return LongStream.iterate(coarse.floor(0), coarse::next)
        .limit(BORDERS_TO_CHECK)
        .allMatch(border -> fine.floor(border) == border);
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static InvalidInputException invalid(String problem, Object... parts) {
    return new InvalidInputException("--rollup: " + problem.formatted(parts));
  }
}
