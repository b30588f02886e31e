package dev.cuvee.iceberg.attached;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.cuvee.controller.advice.health.TableHealth;
import dev.cuvee.controller.advice.preview.Losses;
import dev.cuvee.controller.advice.preview.Preview;
import dev.cuvee.controller.advice.preview.Questions;
import dev.cuvee.format.table.MergeLevel;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.time.Interval;
import dev.cuvee.format.time.TimeRange;
import dev.cuvee.iceberg.maintain.Group;
import dev.cuvee.iceberg.maintain.Listing;
import dev.cuvee.iceberg.maintain.LiveFile;
import dev.cuvee.iceberg.maintain.Plan;
import dev.cuvee.iceberg.maintain.RollupRules;
import dev.cuvee.iceberg.rewrite.TableShape;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Shows an attached table's plan as the health report and the preview of any table. */
final class PlanViews {
  private static final int MOST_LISTED = 1_000;

  private PlanViews() {}

  static TableHealth health(String table, Mirror mirror) {
    List<TableHealth.Range> ranges =
        groupsOf(mirror.plan)
            .map(
                group ->
                    new TableHealth.Range(
                        timeOf(group)
                            .map(time -> new Interval(time.startMs(), time.endMs() + 1).toString())
                            .orElse(null),
                        problemOf(group),
                        group.files().size(),
                        rowsOf(group.files()),
                        group.bytes()))
            .toList();
    List<String> advice = new ArrayList<>(mirror.plan.notes());
    advice.add(
        ranges.isEmpty()
            ? "No file is due for a rewrite."
            : "'cuvee schedule %s' mends these.".formatted(table));
    return new TableHealth(
        table,
        ranges.isEmpty() && mirror.plan.rollupProblem() == null,
        targetRows(mirror.listing),
        mirror.listing.files().size(),
        0,
        0,
        List.of(),
        ranges,
        String.join(". ", advice),
        Map.of(),
        null);
  }

  static TableHealth unknownHealth(String table, String reason) {
    return new TableHealth(table, false, 0, 0, 0, 0, List.of(), List.of(), reason, Map.of(), null);
  }

  /** The rows that a file of the target size would hold. */
  private static long targetRows(Listing listing) {
    long bytes = listing.files().values().stream().mapToLong(LiveFile::bytes).sum();
    return bytes == 0
        ? 0
        : Math.round(
            (double) rowsOf(listing.files().values())
                / (double) bytes
                * (double) TableShape.targetBytes(listing.table().properties()));
  }

  private static String problemOf(Group group) {
    if (group.level() != null) {
      return "DUE_FOR_ROLLUP";
    }
    return group.files().stream().anyMatch(file -> !file.deletes().isEmpty())
        ? "HAS_DELETES"
        : group.splits()
            ? "OLDER_PARTITION_SPEC"
            : group.files().size() > 1 ? "TOO_SMALL" : "UNSORTED";
  }

  static Preview preview(String table, Mirror mirror) {
    Collection<LiveFile> all = mirror.listing.files().values();
    long targetBytes = TableShape.targetBytes(mirror.listing.table().properties());
    List<Group> groups = groupsOf(mirror.plan).toList();
    List<Preview.Bucket> buckets =
        groups.stream()
            .flatMap(
                group ->
                    timeOf(group).stream()
                        .map(
                            time ->
                                new Preview.Bucket(
                                    group.level() == null ? "" : group.level().name(),
                                    time.startMs(),
                                    time.endMs() + 1,
                                    figures(List.of(group), targetBytes))))
            .toList();
    List<MergeLevel> levels =
        groups.stream().flatMap(group -> Stream.ofNullable(group.level())).distinct().toList();
    List<String> notes = new ArrayList<>(mirror.plan.notes());
    if (groups.stream().anyMatch(group -> !isPredictable(group))) {
      notes.add(
          "The manifests alone do not tell how many rows and files the deletes, rollups and new partitions leave.");
    }
    return new Preview(
        table,
        TableConfig.ATTACHED_TASK_TYPE,
        new Preview.TableSize(
            all.size(), rowsOf(all), all.stream().mapToLong(LiveFile::bytes).sum()),
        mirror.plan.batches().size(),
        figures(groups, targetBytes),
        levels.stream()
            .map(
                level ->
                    lossAt(level, requireNonNull(mirror.attachment.policy().rollups()), groups))
            .toList(),
        Questions.after(Lists.transform(levels, MergeLevel::spec)),
        new Preview.Listings(
            buckets.size(), buckets.stream().limit(MOST_LISTED).toList(), 0, List.of()),
        notes);
  }

  private static boolean isPredictable(Group group) {
    return group.level() == null
        && !group.splits()
        && group.files().stream().allMatch(file -> file.deletes().isEmpty());
  }

  private static Preview.Figures figures(List<Group> groups, long targetBytes) {
    List<LiveFile> files = groups.stream().flatMap(group -> group.files().stream()).toList();
    long bytes = groups.stream().mapToLong(Group::bytes).sum();
    if (!groups.stream().allMatch(PlanViews::isPredictable)) {
      return new Preview.Figures(files.size(), rowsOf(files), bytes, null, null, null, false);
    }
    return new Preview.Figures(
        files.size(),
        rowsOf(files),
        bytes,
        groups.stream().mapToLong(group -> Math.max(1, group.bytes() / targetBytes)).sum(),
        rowsOf(files),
        bytes,
        true);
  }

  private static Preview.Loss lossAt(MergeLevel level, RollupRules rules, List<Group> groups) {
    long rows =
        groups.stream()
            .filter(group -> level.equals(group.level()))
            .mapToLong(group -> rowsOf(group.files()))
            .sum();
    return Losses.ofUncounted(
        level.name(),
        level.spec().with(level.spec().changes().withErased(rules.erasedBy(level))),
        rows);
  }

  private static Stream<Group> groupsOf(Plan plan) {
    return plan.batches().stream().flatMap(batch -> batch.groups().stream());
  }

  private static Optional<TimeRange> timeOf(Group group) {
    return group.files().stream()
        .flatMap(file -> Stream.ofNullable(file.time()))
        .reduce(TimeRange::union);
  }

  private static long rowsOf(Collection<LiveFile> files) {
    return files.stream().mapToLong(LiveFile::rows).sum();
  }
}
