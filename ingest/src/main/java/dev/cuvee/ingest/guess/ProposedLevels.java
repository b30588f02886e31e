package dev.cuvee.ingest.guess;

import static java.util.Comparator.comparingLong;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Comparators;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.time.Periods;
import dev.cuvee.format.time.TimeGrain;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The merge levels of a new table. For {@code 5m@7d,1h@90d} they join each day's raw rows, roll a
 * day up at each of the two ages, and then join the hourly rows by month.
 */
final class ProposedLevels {
  private static final TimeGrain HOUR = TimeGrain.parse("1h");
  private static final TimeGrain DAY = TimeGrain.parse("1d");
  private static final TimeGrain MONTH = TimeGrain.parse("P1M");
  private static final TimeGrain YEAR = TimeGrain.parse("P1Y");
  private static final Comparator<TimeGrain> BY_LENGTH = comparingLong(TimeGrain::nominalMs);

  /** A segment expires whole, so a bucket must be short beside the time that its rows are kept. */
  private static final int BUCKETS_PER_RETENTION = 4;

  private record Level(
      String name, TimeGrain bucket, String buffer, @Nullable TimeGrain rounding) {}

  private final MergeChoices choices;
  private final Duration buffer;
  private final List<TimeGrain> usualBuckets;
  private final List<Level> levels = new ArrayList<>();

  ProposedLevels(MergeChoices choices, boolean isSparse) {
    this.choices = choices;
    buffer = Periods.parse(choices.buffer());
    usualBuckets = isSparse ? List.of(MONTH, YEAR) : List.of(DAY, MONTH);
    Ladder ladder = choices.ladder();
    if (ladder != null && ladder.hasAges()) {
      addSteps(ladder);
    } else {
      addOneForEachBucket(ladder == null ? null : ladder.last().rounding());
    }
    levels.forEach(this::checkIsReachedBeforeExpiry);
  }

  void putIn(ObjectNode task) {
    for (Level level : levels) {
      task.put(level.name() + ".mergeType", level.rounding() == null ? "concat" : "rollup");
      task.put(level.name() + ".bucketTimePeriod", level.bucket().toString());
      task.put(level.name() + ".bufferTimePeriod", level.buffer());
      if (level.rounding() != null) {
        task.put(level.name() + ".roundBucketTimePeriod", level.rounding().toString());
      }
    }
  }

  private void addOneForEachBucket(@Nullable TimeGrain rounding) {
    List<TimeGrain> buckets = choices.buckets();
    if (buckets.isEmpty()) {
      TimeGrain least = wider(DAY, Objects.requireNonNullElse(rounding, DAY));
      buckets =
          usualBuckets.stream()
              .filter(bucket -> BY_LENGTH.compare(bucket, least) >= 0)
              .filter(bucket -> suitsRetention(bucket, buffer))
              .toList();
      buckets = buckets.isEmpty() ? List.of(least) : buckets;
    }
    buckets.forEach(
        bucket -> levels.add(new Level(nameOf(bucket), bucket, choices.buffer(), rounding)));
  }

  private void addSteps(Ladder ladder) {
    List<TimeGrain> buckets = bucketsOf(ladder);
    if (ladder.steps().get(0).waitsFor(buffer).compareTo(buffer) > 0) {
      levels.add(new Level("raw", buckets.get(0), choices.buffer(), null));
    }
    for (int at = 0; at < buckets.size(); at++) {
      Ladder.Step step = ladder.steps().get(at);
      String wait = Objects.toString(step.age(), choices.buffer());
      levels.add(new Level(step.rounding().toString(), buckets.get(at), wait, step.rounding()));
    }
    Level last = levels.get(levels.size() - 1);
    for (TimeGrain bucket : choices.buckets().isEmpty() ? usualBuckets : List.<TimeGrain>of()) {
      if (BY_LENGTH.compare(bucket, last.bucket()) > 0
          && suitsRetention(bucket, Periods.parse(last.buffer()))) {
        levels.add(new Level(nameOf(bucket), bucket, last.buffer(), last.rounding()));
      }
    }
  }

  /** Rows pass the levels in the order of their buckets, so no step's is shorter than the last. */
  private List<TimeGrain> bucketsOf(Ladder ladder) {
    List<TimeGrain> given = choices.buckets();
    if (given.isEmpty()) {
      // Only an age in hours is worth a bucket of an hour.
      boolean isByHour =
          ladder.steps().stream().anyMatch(step -> step.age() != null && !step.age().isWholeDays());
      return ladder.steps().stream()
          .map(step -> wider(step.rounding(), isByHour && isYoung(step) ? HOUR : DAY))
          .toList();
    }
    if (given.size() != ladder.steps().size() || !Comparators.isInOrder(given, BY_LENGTH)) {
      throw new InvalidInputException(
          "--bucket needs one period for each step of --rollup, and none shorter than the one before it");
    }
    return given;
  }

  /** A bucket of a day would more than double the time that such a step waits. */
  private boolean isYoung(Ladder.Step step) {
    return step.waitsFor(buffer).toDays() == 0;
  }

  private boolean suitsRetention(TimeGrain bucket, Duration wait) {
    return isKeptFor(wait.plusMillis(BUCKETS_PER_RETENTION * bucket.nominalMs()));
  }

  private boolean isKeptFor(Duration time) {
    return choices.keep() == null || time.compareTo(choices.keep().length()) <= 0;
  }

  private void checkIsReachedBeforeExpiry(Level level) {
    if (level.rounding() != null
        && !isKeptFor(Periods.parse(level.buffer()).plusMillis(level.bucket().nominalMs()))) {
      throw new InvalidInputException(
          "--keep %s would delete rows before they are rolled up to %s, which happens %s after their bucket of %s ends"
              .formatted(choices.keep(), level.rounding(), level.buffer(), level.bucket()));
    }
  }

  private static TimeGrain wider(TimeGrain first, TimeGrain second) {
    return BY_LENGTH.compare(first, second) > 0 ? first : second;
  }

  private static String nameOf(TimeGrain bucket) {
    return switch (bucket.toString()) {
      case "1h" -> "hourly";
      case "1d" -> "daily";
      case "P1W" -> "weekly";
      case "P1M" -> "monthly";
      case "P1Y" -> "yearly";
      default -> bucket.toString();
    };
  }
}
