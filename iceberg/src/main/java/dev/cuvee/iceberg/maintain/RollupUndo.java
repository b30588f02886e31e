package dev.cuvee.iceberg.maintain;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.cuvee.iceberg.lake.LakeIO;
import dev.cuvee.iceberg.rewrite.OutputNames;
import dev.cuvee.iceberg.rewrite.TableShape;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.ValidationException;

/** Takes a task's rollups back. Later appends stay. */
public final class RollupUndo {
  /** One rollup's snapshot, with the files that it removed and added. */
  public record Step(Snapshot rollup, List<LiveFile> inputs, List<DataFile> outputs) {}

  private final Table table;
  private final Policy policy;
  private final List<Step> steps = new ArrayList<>();
  private final Map<String, String> obstacles = new LinkedHashMap<>();
  private boolean isFound;

  /** Finds what can be undone, and changes nothing. {@code table} is this undo's own. */
  public RollupUndo(Table table, Policy policy, String task) throws IOException {
    this.table = table;
    this.policy = policy;
    Set<String> untouched = new HashSet<>(untouchedByName(Listing.of(table, policy)).keySet());
    for (Snapshot rollup : Lists.reverse(Summaries.with(table, Summaries.TASK, task))) {
      isFound |= rollup.operation().equals(DataOperations.OVERWRITE);
      if (rollup.operation().equals(DataOperations.OVERWRITE)
          && Summaries.with(table, Summaries.UNDOES, Long.toString(rollup.snapshotId()))
              .isEmpty()) {
        consider(rollup, untouched);
      }
    }
  }

  /** A restored file keeps its name in a new folder, so names are what a chain of undos follows. */
  private static Map<String, DataFile> untouchedByName(Listing listing) {
    return listing.files().values().stream()
        .filter(file -> file.deletes().isEmpty())
        .collect(
            toMap(
                file -> OutputNames.nameIn(file.location()),
                LiveFile::file,
                (first, second) -> first));
  }

  private void consider(Snapshot rollup, Set<String> untouched) throws IOException {
    Snapshot before = table.snapshot(UndoTags.ofInputs(Summaries.text(rollup, Summaries.ATTEMPT)));
    SnapshotChanges changes = SnapshotChanges.builderFor(table).snapshot(rollup).build();
    List<DataFile> outputs = ImmutableList.copyOf(changes.addedDataFiles());
    List<String> names = Lists.transform(outputs, file -> OutputNames.nameIn(file.location()));
    if (before == null) {
      obstacles.put("snapshot " + rollup.snapshotId(), "The tag that held its inputs is gone");
    } else if (!untouched.containsAll(names)) {
      obstacles.put(
          "snapshot " + rollup.snapshotId(),
          "Its rows have been rewritten or deleted since; if a later rollup took them, undo that first");
    } else {
      Set<String> removed =
          Streams.stream(changes.removedDataFiles()).map(DataFile::location).collect(toSet());
      Step step = new Step(rollup, Listing.withStatistics(table, before, policy, removed), outputs);
      names.forEach(untouched::remove);
      removed.forEach(location -> untouched.add(OutputNames.nameIn(location)));
      steps.add(step);
    }
  }

  /** Whether the table's history has a rollup of the task, undone or not. */
  public boolean isFound() {
    return isFound;
  }

  /** Newest first. */
  public List<Step> steps() {
    return steps;
  }

  /** Why the other rollups cannot be undone. */
  public Map<String, String> obstacles() {
    return obstacles;
  }

  /** Each step is a commit of its own. If one fails, a second call goes on from there. */
  public void run(Path scratch) throws IOException {
    for (Step step : steps) {
      Listing now = Listing.of(table, policy);
      Map<String, DataFile> live = untouchedByName(now);
      List<DataFile> outputs =
          step.outputs.stream()
              .flatMap(file -> Stream.ofNullable(live.get(OutputNames.nameIn(file.location()))))
              .toList();
      ValidationException.check(
          outputs.size() == step.outputs.size(), "Another writer has changed the rolled-up files");
      List<DataFile> copies = new ArrayList<>();
      for (LiveFile input : step.inputs) {
        copies.add(copy(input, scratch));
      }
      Committer.overwrite(table, now.snapshotId(), outputs, copies)
          .set(Summaries.UNDOES, Long.toString(step.rollup.snapshotId()))
          .commit();
    }
  }

  /**
   * The original cannot come back: expiring the rollup's snapshot may delete the files that it
   * removed, without a look at later snapshots.
   */
  private DataFile copy(LiveFile input, Path scratch) throws IOException {
    String location =
        "%scuvee-undo/%s/%s"
            .formatted(
                new TableShape(TableShape.describe(table)).dataFolder(),
                UUID.randomUUID(),
                OutputNames.nameIn(input.location()));
    LakeIO io = LakeIO.of(table);
    io.check(input.location());
    io.check(location);
    Path spare = scratch.resolve(UUID.randomUUID().toString());
    try {
      Path original = io.files().fetch(input.location(), input.bytes(), spare);
      io.files().store(original.equals(spare) ? spare : Files.copy(original, spare), location);
    } finally {
      Files.deleteIfExists(spare);
    }
    return DataFiles.builder(requireNonNull(table.specs().get(input.file().specId())))
        .copy(input.file())
        .withPath(location)
        .withFirstRowId(null)
        .build();
  }
}
