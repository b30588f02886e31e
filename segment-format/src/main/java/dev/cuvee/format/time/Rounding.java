package dev.cuvee.format.time;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What merges have done to the times of a segment's rows. A row may have skipped any of the grains.
 *
 * @param grains in the order in which they were applied
 * @param unknownMs how far an older release rounded times down before that, by steps that it did
 *     not record
 * @param hadMicros whether a loaded TIMESTAMP had a part of a millisecond. If none had, a bound of
 *     23:59:59.999 takes in the whole day
 */
public record Rounding(
    @JsonProperty("grains") List<TimeGrain> grains,
    @JsonProperty("unknownMs") long unknownMs,
    @JsonProperty("hadMicros") @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean hadMicros) {
  public static final Rounding NONE = new Rounding(List.of(), 0);

  public Rounding {
    grains = List.copyOf(grains);
  }

  public Rounding(List<TimeGrain> grains, long unknownMs) {
    this(grains, unknownMs, false);
  }

  /** The same, for rows that had parts of milliseconds. */
  public Rounding ofMicros() {
    return equals(NONE) ? this : new Rounding(grains, unknownMs, true);
  }

  /**
   * A row that is stored at this time was loaded with a time before the result. After weeks and
   * then months, the rows of 1 January reach to the end of the week that holds 31 January.
   */
  public long endOf(long storedMs) {
    long last = storedMs;
    for (TimeGrain grain : Lists.reverse(grains)) {
      last = grain.next(last) - 1;
    }
    return last + Math.max(unknownMs, 1);
  }

  public static Rounding to(@Nullable TimeGrain grain) {
    return grain == null ? NONE : new Rounding(List.of(grain), 0);
  }

  /**
   * This rounding and then the later one. Rounding twice in a row to one grain is rounding once.
   */
  public Rounding then(Rounding later) {
    List<TimeGrain> all = new ArrayList<>(grains);
    later.grains.stream()
        .dropWhile(grain -> lastGrain().equals(Optional.of(grain)))
        .forEach(all::add);
    return new Rounding(all, Math.max(unknownMs, later.unknownMs), hadMicros || later.hadMicros);
  }

  /** The rounding of this one's rows and the other's together. */
  public Rounding or(Rounding other) {
    List<TimeGrain> both =
        covers(other) ? grains : other.covers(this) ? other.grains : then(other).grains;
    return new Rounding(both, Math.max(unknownMs, other.unknownMs), hadMicros || other.hadMicros);
  }

  /** Whether skipping some of these grains leaves the other's. */
  private boolean covers(Rounding other) {
    Iterator<TimeGrain> mine = grains.iterator();
    return other.grains.stream().allMatch(grain -> Iterators.contains(mine, grain));
  }

  /** The grain that was applied last. */
  public Optional<TimeGrain> lastGrain() {
    return Lists.reverse(grains).stream().findFirst();
  }
}
