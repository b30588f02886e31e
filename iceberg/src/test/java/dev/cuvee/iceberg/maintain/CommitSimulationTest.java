package dev.cuvee.iceberg.maintain;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Lists;
import dev.cuvee.iceberg.leaves.StoredValues;
import dev.cuvee.iceberg.rewrite.OutputNames;
import dev.cuvee.proto.LakeJob;
import dev.cuvee.proto.LakeResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Plays the two-step commit in a seeded order, against other writers, lost and late messages, and
 * new leaders that repeat a commit. The planner, the committer and Iceberg's metadata are real. A
 * file's rows are numbers in a map.
 */
class CommitSimulationTest {
  private static final Schema SCHEMA =
      new Schema(Types.NestedField.required(1, "id", Types.LongType.get()));
  private static final PartitionSpec SPEC =
      PartitionSpec.builderFor(SCHEMA).bucket("id", 2).build();
  private static final int STEPS = 40;

  /** By location: a data file's rows, or the row that a delete file removes. */
  private final Map<String, List<Long>> contents = new HashMap<>();

  private final SortedSet<Long> expected = new TreeSet<>();

  /** The stored intents, with what their minions made. */
  private final List<LakeResult> running = new ArrayList<>();

  @TempDir Path folder;
  private Random random;
  private FaultyCatalog catalog;
  private long lastNumber;

  static IntStream seeds() {
    int first = Integer.getInteger("commits.first", 0);
    return IntStream.range(first, first + Integer.getInteger("commits.seeds", 3));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void noRowIsLostDoubledOrBroughtBack(int seed) throws IOException {
    random = new Random(seed);
    catalog =
        new FaultyCatalog(
            TableMetadata.newTableMetadata(
                SCHEMA,
                SPEC,
                folder.toString(),
                Map.of("commit.retry.min-wait-ms", "1", "commit.retry.max-wait-ms", "1")),
            random);
    for (int step = 0; step < STEPS; step++) {
      switch (step < 4 ? 0 : random.nextInt(10)) {
        case 0, 1 -> append();
        case 2 -> delete();
        case 3, 4 -> rewrite();
        case 5, 6, 7 -> commit();
        case 8 -> catalog.deliverLate();
        default -> {
          Listing listing = list();
          Upkeep.run(catalog.reliable(), listing, Policy.COMPACT, plan(listing), Instant.EPOCH);
        }
      }

      List<FileScanTask> files = ImmutableList.copyOf(catalog.reliable().newScan().planFiles());
      assertThat(files.stream().flatMap(file -> liveRows(file.file(), file.deletes()).stream()))
          .as("after step %d", step)
          .containsExactlyInAnyOrderElementsOf(expected);
      assertThat(files).allSatisfy(file -> assertThat(Path.of(file.file().location())).exists());
    }
  }

  private Listing list() throws IOException {
    return Listing.of(catalog.reliable(), Policy.COMPACT);
  }

  private static Plan plan(Listing listing) {
    return Planner.plan(listing, Policy.COMPACT, ImmutableRangeSet.of(), Instant.EPOCH);
  }

  private List<Long> liveRows(DataFile file, List<DeleteFile> deletes) {
    List<Long> rows = new ArrayList<>(contents.get(file.location()));
    deletes.forEach(each -> rows.removeAll(contents.get(each.location())));
    return rows;
  }

  private String newFile(String stem, List<Long> content) throws IOException {
    String location =
        Files.write(folder.resolve("%s-%d.parquet".formatted(stem, ++lastNumber)), new byte[100])
            .toString();
    contents.put(location, content);
    return location;
  }

  private void append() throws IOException {
    List<Long> rows = List.of(lastNumber + 1, lastNumber + 2);
    lastNumber += 2;
    catalog
        .reliable()
        .newAppend()
        .appendFile(
            DataFiles.builder(SPEC)
                .withPath(newFile("data", rows))
                .withPartitionPath("id_bucket=" + random.nextInt(2))
                .withRecordCount(rows.size())
                .withFileSizeInBytes(100)
                .build())
        .commit();
    expected.addAll(rows);
  }

  private void delete() throws IOException {
    List<LiveFile> files =
        list().files().values().stream()
            .filter(file -> !liveRows(file.file(), file.deletes()).isEmpty())
            .sorted(Comparator.comparing(file -> contents.get(file.location()).get(0)))
            .toList();
    if (!files.isEmpty()) {
      LiveFile file = files.get(random.nextInt(files.size()));
      Long row = liveRows(file.file(), file.deletes()).get(0);
      FileMetadata.Builder deletes =
          FileMetadata.deleteFileBuilder(SPEC)
              .withPath(newFile("deletes", List.of(row)))
              .withPartition(file.file().partition())
              .withRecordCount(1)
              .withFileSizeInBytes(1);
      catalog
          .reliable()
          .newRowDelta()
          .addDeletes(
              (random.nextBoolean()
                      ? deletes.ofEqualityDeletes(1)
                      : deletes.ofPositionDeletes().withReferencedDataFile(file.location()))
                  .build())
          .commit();
      expected.remove(row);
    }
  }

  /**
   * Attempts may overlap, as a cancelled one's and its successor's do. Each kind of job has its own
   * kind of commit.
   */
  private void rewrite() throws IOException {
    Listing listing = list();
    for (Batch batch : plan(listing).batches()) {
      LakeResult.Builder result =
          LakeResult.newBuilder()
              .setKind(LakeJob.Kind.forNumber(random.nextInt(3)))
              .setSnapshotId(listing.snapshotId())
              .setAttempt(OutputNames.attemptId("" + ++lastNumber));
      for (Group group : batch.groups()) {
        List<Long> rows =
            group.files().stream()
                .flatMap(file -> liveRows(file.file(), file.deletes()).stream())
                .toList();
        result
            .addRewritesBuilder()
            .addAllInputs(Lists.transform(group.files(), LiveFile::location))
            .setDeletedRows(group.files().stream().mapToLong(LiveFile::rows).sum() - rows.size())
            .addOutputsBuilder()
            .setLocation(newFile("cuvee-" + result.getAttempt(), rows))
            .setRows(rows.size())
            .setBytes(100)
            .putAllPartition(
                StoredValues.ofPartition(SPEC, group.files().get(0).file().partition()));
      }
      running.add(result.build());
    }
  }

  /** An intent stays if its outcome is unknown, or if the leader dies before it has stored that. */
  private void commit() throws IOException {
    if (!running.isEmpty()) {
      LakeResult result = running.get(random.nextInt(running.size()));
      Listing listing = list();
      try {
        new Committer(
                catalog.faulty(), listing, result, new Committer.Author("task", Duration.ofDays(1)))
            .commit();
        if (random.nextBoolean()) {
          running.remove(result);
        }
      } catch (IOException | CommitStateUnknownException | CommitFailedException unknown) {
        // A later step repeats the commit.
      }
    }
  }
}
