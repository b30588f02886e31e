package dev.cuvee.iceberg.maintain;

import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.RangeSet;
import dev.cuvee.iceberg.leaves.UnsupportedException;
import dev.cuvee.iceberg.rewrite.TableShape;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the files to rewrite. It is a pure function, and has no work for a table that it has just
 * put in order.
 */
public final class Planner {
  static final int MOST_FILES = 5_000;
  private static final int MOST_GROUPS = 50;

  /** Sorting more files together gives each output a narrower range of keys. */
  private static final int TARGETS_PER_SORT = 8;

  private final Table table;
  private final long targetBytes;
  private final List<String> notes = new ArrayList<>();

  private Planner(Table table) {
    this.table = table;
    targetBytes = new TableShape(TableShape.describe(table)).targetBytes();
  }

  /** {@code held} are the times that must not be rolled up. */
  public static Plan plan(Listing listing, Policy policy, RangeSet<Long> held, Instant now) {
    try {
      if (TableUtil.formatVersion(listing.table()) > 3) {
        throw new UnsupportedException("It has a format version above 3");
      }
      if (listing.table().properties().containsKey(TableProperties.ENCRYPTION_TABLE_KEY)) {
        throw new UnsupportedException("It is encrypted");
      }
      return new Planner(listing.table())
          .plan(listing.files().values(), policy.rollups(), held, now);
    } catch (UnsupportedException e) {
      return new Plan(List.of(), List.of("The table is left alone. " + e.getMessage()), null);
    }
  }

  private Plan plan(
      Collection<LiveFile> all, @Nullable RollupRules rules, RangeSet<Long> held, Instant now) {
    all.stream()
        .flatMap(file -> file.obstacle().stream())
        .collect(groupingBy(reason -> reason, TreeMap::new, Collectors.counting()))
        .forEach(
            (reason, count) -> notes.add("Files %s are left alone: %d".formatted(reason, count)));
    List<LiveFile> files = all.stream().filter(file -> file.obstacle().isEmpty()).toList();
    String problem =
        rules == null
            ? null
            : rules
                .problemWith(table)
                .map(cause -> "The table is not rolled up, since " + cause)
                .orElse(null);
    List<Group> groups = new ArrayList<>();
    if (problem != null) {
      notes.add(problem);
    } else if (rules != null) {
      RollupPlanner rollups = new RollupPlanner(table, rules, held, now);
      groups.addAll(rollups.groups(files));
      notes.addAll(rollups.notes(files));
      files = files.stream().filter(file -> !rollups.takes(file)).toList();
    }
    groups.addAll(compactions(files, rules));
    return new Plan(batches(groups), notes, problem);
  }

  /** Files of different buckets stay apart, or new rows would keep old ones from ever being due. */
  private List<Group> compactions(List<LiveFile> files, @Nullable RollupRules rules) {
    Function<LiveFile, Long> bucket =
        file ->
            rules == null || file.time() == null
                ? Long.MIN_VALUE
                : rules.levels().get(0).bucket().floor(file.time().endMs());
    long mostBytes = table.sortOrder().isSorted() ? TARGETS_PER_SORT * targetBytes : targetBytes;
    List<Group> groups = new ArrayList<>();
    for (List<LiveFile> alike :
        grouped(
            files.stream().filter(this::isCandidate).toList(),
            file -> List.of(file.partitionKey(), bucket.apply(file)))) {
      boolean moves = alike.get(0).spec().specId() != table.spec().specId();
      // Each bin but the last is at least three quarters full, so its output is no candidate.
      for (List<LiveFile> bin :
          bins(alike, LiveFile::bytes, mostBytes / 4 * 3, mostBytes, MOST_FILES)) {
        if (moves || Group.isWorthCompacting(bin, table.sortOrder())) {
          groups.add(new Group(bin, null, moves));
        }
      }
    }
    return groups;
  }

  private boolean isCandidate(LiveFile file) {
    return file.bytes() < targetBytes / 4 * 3
        || !file.deletes().isEmpty()
        || !file.isSortedBy(table.sortOrder());
  }

  private List<Batch> batches(List<Group> groups) {
    // Each file counts as a share of the target, which also bounds their number.
    ToLongFunction<Group> weight =
        group -> Math.max(group.bytes(), group.files().size() * (targetBytes / MOST_FILES));
    return grouped(groups, Group::kind).stream()
        .flatMap(alike -> bins(alike, weight, 0, targetBytes, MOST_GROUPS).stream())
        .map(Batch::new)
        .toList();
  }

  static <T> Collection<List<T>> grouped(List<T> items, Function<T, Object> key) {
    return items.stream()
        .collect(groupingBy(key, LinkedHashMap::new, Collectors.toList()))
        .values();
  }

  /**
   * Keeps the order. A bin goes over {@code most} only to reach {@code least}, or for its first
   * item.
   */
  static <T> List<List<T>> bins(
      List<T> items, ToLongFunction<T> weight, long least, long most, int mostItems) {
    List<List<T>> bins = new ArrayList<>();
    List<T> bin = new ArrayList<>();
    long filled = 0;
    for (T item : items) {
      if (bin.size() == mostItems
          || (filled >= least && filled + weight.applyAsLong(item) > most)) {
        bin = new ArrayList<>();
        filled = 0;
      }
      if (bin.isEmpty()) {
        bins.add(bin);
      }
      bin.add(item);
      filled += weight.applyAsLong(item);
    }
    return bins;
  }
}
