package dev.cuvee.iceberg.maintain;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import dev.cuvee.format.table.MergeLevel;
import dev.cuvee.iceberg.leaves.BoundTransforms;
import dev.cuvee.iceberg.leaves.TimeTypes;
import dev.cuvee.iceberg.rewrite.OutputNames;
import dev.cuvee.proto.LakeRollup;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the files that are due for a rollup. A file's name shows the level that it has passed.
 */
final class RollupPlanner {
  private final Table table;
  private final RollupRules rules;
  private final RangeSet<Long> held;
  private final Instant now;

  /** By level. */
  private final Map<String, LakeRollup> rollups = new HashMap<>();

  RollupPlanner(Table table, RollupRules rules, RangeSet<Long> held, Instant now) {
    this.table = table;
    this.rules = rules;
    this.held = held;
    this.now = now;
    rules
        .levels()
        .forEach(level -> rollups.put(level.name(), rules.describe(level, table.schema())));
  }

  /** A file with deletes is compacted first, so that an undo has only data files to bring back. */
  boolean takes(LiveFile file) {
    return file.deletes().isEmpty() && !isHeld(file) && dueLevel(file).isPresent();
  }

  private Optional<MergeLevel> dueLevel(LiveFile file) {
    return Optional.ofNullable(file.time()).flatMap(time -> rules.dueLevel(time.endMs(), now));
  }

  private boolean isHeld(LiveFile file) {
    return file.time() != null
        && held.intersects(Range.closed(file.time().startMs(), file.time().endMs()));
  }

  List<String> notes(List<LiveFile> files) {
    List<String> notes = new ArrayList<>();
    long timeless = files.stream().filter(file -> file.time() == null).count();
    if (timeless > 0) {
      notes.add(
          "Files that are not rolled up, since '%s' has nulls or no bounds in them: %d"
              .formatted(rules.timeColumn(), timeless));
    }
    if (files.stream().anyMatch(this::isHeld)) {
      notes.add(
          "An undo keeps some times from being rolled up; change the config, or run 'cuvee resume'");
    }
    return notes;
  }

  List<Group> groups(List<LiveFile> files) {
    List<Group> groups = new ArrayList<>();
    for (List<LiveFile> bucket :
        Planner.grouped(files.stream().filter(this::takes).toList(), this::bucketOf)) {
      MergeLevel level = dueLevel(bucket.get(0)).orElseThrow();
      LakeRollup rollup = requireNonNull(rollups.get(level.name()));
      Predicate<LiveFile> isDone =
          file ->
              OutputNames.markOf(file.location()).equals(Optional.of(rollup.getMark()))
                  && file.isSortedBy(table.sortOrder());
      boolean splits = !bucket.stream().allMatch(file -> staysInPartition(file, level, rollup));
      for (List<LiveFile> alike :
          splits ? List.of(bucket) : Planner.grouped(bucket, LiveFile::partitionKey)) {
        // Late rows come first, and are folded into as many of the finished files as fit.
        List<LiveFile> lateFirst =
            alike.stream().sorted(Comparator.comparing(isDone::test)).toList();
        Planner.bins(lateFirst, LiveFile::rows, 0, level.maxRowsPerTask(), Planner.MOST_FILES)
            .stream()
            .filter(bin -> !bin.stream().allMatch(isDone))
            .forEach(bin -> groups.add(new Group(bin, level, splits)));
      }
    }
    return groups;
  }

  private Object bucketOf(LiveFile file) {
    MergeLevel level = dueLevel(file).orElseThrow();
    return List.of(level.name(), level.bucket().floor(requireNonNull(file.time()).endMs()));
  }

  private boolean staysInPartition(LiveFile file, MergeLevel level, LakeRollup rollup) {
    PartitionSpec spec = table.spec();
    return file.spec().specId() == spec.specId()
        && IntStream.range(0, spec.fields().size())
            .allMatch(
                at -> {
                  PartitionField field = spec.fields().get(at);
                  if (field.transform().isVoid()) {
                    return true;
                  }
                  if (field.sourceId() == rollup.getTimeColumn()) {
                    return field.transform().preservesOrder()
                        && Objects.equals(
                            partitionOfFirstRow(file, level, field),
                            file.file().partition().get(at, Object.class));
                  }
                  // Only a top-level dimension that is not erased keeps its values.
                  return table.schema().asStruct().field(field.sourceId()) != null
                      && !rollup.containsAggregations(field.sourceId())
                      && !rollup.getErasedList().contains(field.sourceId());
                });
  }

  /** Rounding moves no row forwards, so if the first one stays in its partition, all do. */
  private @Nullable Object partitionOfFirstRow(
      LiveFile file, MergeLevel level, PartitionField field) {
    Type type = table.schema().findType(field.sourceId());
    long rounded =
        TimeTypes.formatOf(type)
            .orElseThrow()
            .toNumber(
                requireNonNull(level.spec().changes().rounding())
                    .floor(requireNonNull(file.time()).startMs()));
    return BoundTransforms.of(field.transform(), type)
        .apply(type.typeId() == Type.TypeID.DATE ? (Object) (int) rounded : (Object) rounded);
  }
}
