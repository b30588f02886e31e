package dev.cuvee.iceberg.maintain;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.iceberg.lake.LakeIO;
import dev.cuvee.iceberg.rewrite.OutputNames;
import dev.cuvee.iceberg.rewrite.TableShape;
import dev.cuvee.proto.LakeJob;
import dev.cuvee.proto.LakeOutcome;
import dev.cuvee.proto.LakeOutput;
import dev.cuvee.proto.LakeResult;
import dev.cuvee.proto.LakeRewrite;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CleanableFailure;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.util.SnapshotUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits a job's result in the table's catalog. Iceberg checks that the inputs are still live and
 * have no new deletes, so however often this runs, a group is committed at most once. The attempt's
 * id in the summary shows whether it was.
 */
public final class Committer {
  private static final Logger LOG = LoggerFactory.getLogger(Committer.class);
  private static final int TRIES = 3;

  /**
   * Who asks for the commit.
   *
   * @param undoLife how long a rollup can be undone
   */
  public record Author(String task, Duration undoLife) {}

  private final Table table;
  private final Listing listing;
  private final LakeResult result;
  private final Author author;
  private final UndoTags tags;

  /** The groups that the catalog has said it took, in case it does not keep the summaries. */
  private final Set<Integer> acknowledged = new HashSet<>();

  private boolean mayBeUnderWay;

  /**
   * {@code table} is this committer's own. The listing is of the result's snapshot, or of a later
   * one.
   */
  public Committer(Table table, Listing listing, LakeResult result, Author author) {
    this.table = table;
    this.listing = listing;
    this.result = result;
    this.author = author;
    tags = new UndoTags(table, result.getAttempt(), author.undoLife());
  }

  /** If the outcome stays unknown, it throws and keeps the outputs. */
  public LakeOutcome commit() throws IOException {
    checkLocations();
    List<Integer> wanted =
        IntStream.range(0, result.getRewritesCount())
            .boxed()
            .filter(this::isWorthCommitting)
            .toList();
    try {
      if (!commit(wanted) && wanted.size() > 1) {
        for (int group : wanted) {
          commit(List.of(group));
        }
      }
    } catch (RuntimeException e) {
      if (!mayBeUnderWay && isFinal(e)) {
        discardUncommitted();
      }
      throw e;
    }
    discardUncommitted();
    List<Snapshot> own = Summaries.with(table, Summaries.ATTEMPT, result.getAttempt());
    if (result.getKind() == LakeJob.Kind.ROLLUP) {
      tags.settle(own);
    }
    LakeOutcome.Builder rest = LakeOutcome.newBuilder().setConflicts(uncommitted(wanted).size());
    result
        .getRewritesList()
        .forEach(
            rewrite ->
                new TreeMap<>(rewrite.getLeftAloneMap())
                    .forEach(
                        (file, reason) ->
                            rest.addNotes("Left alone: %s. %s".formatted(file, reason))));
    return own.stream().map(Summaries::outcomeOf).reduce(rest.build(), Outcomes::plus);
  }

  /**
   * A call may be repeated, also by another leader, so outputs go only after a refusal that it
   * would meet too.
   */
  private static boolean isFinal(RuntimeException refusal) {
    return refusal instanceof ForbiddenException
        || refusal instanceof BadRequestException
        || refusal instanceof InvalidInputException;
  }

  /** A failed commit deletes its outputs, so they must be the attempt's own. */
  private void checkLocations() {
    TableShape shape = new TableShape(TableShape.describe(table));
    result.getRewritesList().stream()
        .flatMap(rewrite -> rewrite.getOutputsList().stream())
        .forEach(output -> shape.checkIsOutputOf(result.getAttempt(), output.getLocation()));
  }

  /**
   * Without its unreadable files a group may gain nothing, and would be written anew by every run.
   */
  private boolean isWorthCommitting(int group) {
    LakeRewrite rewrite = result.getRewrites(group);
    if (rewrite.getInputsCount() == 0 || rewrite.getLeftAloneCount() == 0) {
      return rewrite.getInputsCount() > 0;
    }
    return switch (result.getKind()) {
      case KEEP -> Group.isWorthCompacting(inputsOf(group), table.sortOrder());
      case ROLLUP ->
          Stream.concat(
                      rewrite.getInputsList().stream(),
                      rewrite.getOutputsList().stream().map(LakeOutput::getLocation))
                  .map(OutputNames::markOf)
                  .distinct()
                  .count()
              > 1;
      default -> true;
    };
  }

  private List<LiveFile> inputsOf(int group) {
    return result.getRewrites(group).getInputsList().stream()
        .distinct()
        .flatMap(location -> Stream.ofNullable(listing.files().get(location)))
        .toList();
  }

  private List<Integer> uncommitted(List<Integer> groups) {
    Set<String> committed =
        Summaries.with(table, Summaries.ATTEMPT, result.getAttempt()).stream()
            .flatMap(
                snapshot ->
                    Splitter.on(',').splitToStream(Summaries.text(snapshot, Summaries.GROUPS)))
            .collect(toSet());
    return groups.stream()
        .filter(group -> !acknowledged.contains(group) && !committed.contains(group.toString()))
        .toList();
  }

  /**
   * Returns false on a conflict. The branch has then moved on, so no earlier request can still
   * succeed.
   */
  private boolean commit(List<Integer> groups) throws IOException {
    for (int tries = 1; ; tries++) {
      List<Integer> open = uncommitted(groups);
      if (open.isEmpty()) {
        return true;
      }
      if (table.snapshot(result.getSnapshotId()) == null || !haveTheirFiles(open)) {
        return false;
      }
      try {
        updateOf(open).commit();
        acknowledged.addAll(open);
        return true;
      } catch (ValidationException e) {
        LOG.debug("A commit met a conflict", e);
        table.refresh();
        return false;
      } catch (CommitFailedException e) {
        // Other commits kept coming first. The files may still suit, so they are kept.
        table.refresh();
        if (tries == TRIES) {
          throw e;
        }
      } catch (CommitStateUnknownException | RESTException e) {
        if (e instanceof CleanableFailure) {
          throw e;
        }
        mayBeUnderWay = true;
        table.refresh();
        if (tries == TRIES && !uncommitted(groups).isEmpty()) {
          throw new IOException(
              "The catalog did not say whether it took the commit, so the new files are kept. Running again is safe. "
                  + Throwables.getRootCause(e).getMessage(),
              e);
        }
      }
    }
  }

  /** An earlier call may have given a group up, and deleted its outputs. */
  private boolean haveTheirFiles(List<Integer> groups) throws IOException {
    for (int group : groups) {
      if (inputsOf(group).size() != result.getRewrites(group).getInputsCount()) {
        return false;
      }
      for (LakeOutput output : result.getRewrites(group).getOutputsList()) {
        if (!LakeIO.of(table).has(output.getLocation(), output.getBytes())) {
          return false;
        }
      }
    }
    return true;
  }

  private SnapshotUpdate<?> updateOf(List<Integer> groups) {
    RewriteProof proof =
        groups.stream()
            .map(
                group ->
                    RewriteProof.check(
                        result.getKind(), result.getRewrites(group), inputsOf(group)))
            .reduce(RewriteProof.NONE, RewriteProof::plus);
    List<DataFile> inputs =
        groups.stream().flatMap(group -> inputsOf(group).stream()).map(LiveFile::file).toList();
    PartitionSpec spec = requireNonNull(table.specs().get(result.getSpecId()));
    List<DataFile> outputs =
        groups.stream()
            .flatMap(group -> result.getRewrites(group).getOutputsList().stream())
            .map(output -> OutputEntries.of(output, spec, result.getSortOrderId()))
            .toList();
    SnapshotUpdate<?> update;
    if (result.getKind() == LakeJob.Kind.ROLLUP) {
      tags.holdInputs(result.getSnapshotId());
      update = overwrite(table, result.getSnapshotId(), inputs, outputs);
    } else {
      update = replace(inputs, outputs);
    }
    Map.of(
            Summaries.TASK,
            author.task(),
            Summaries.ATTEMPT,
            result.getAttempt(),
            Summaries.GROUPS,
            Joiner.on(',').join(groups),
            Summaries.PROOF,
            proof.toString())
        .forEach(update::set);
    return update;
  }

  private RewriteFiles replace(List<DataFile> inputs, List<DataFile> outputs) {

    // With the planned snapshot's number, equality deletes that came since still hit the outputs.
    // They would miss rows that have left their partition, so for those they must be a conflict.
    RewriteFiles rewrite =
        result.getKind() == LakeJob.Kind.KEEP
            ? new LaterDeletesGuard(table, table.snapshot(result.getSnapshotId()).sequenceNumber())
                .newRewrite()
            : table.newRewrite();
    rewrite.validateFromSnapshot(result.getSnapshotId());
    inputs.forEach(rewrite::deleteFile);
    outputs.forEach(rewrite::addFile);
    return rewrite;
  }

  /**
   * Without the validation, a concurrent compaction would leave its copy of the rows beside the new
   * ones.
   */
  static OverwriteFiles overwrite(
      Table table, long fromSnapshotId, List<DataFile> inputs, List<DataFile> outputs) {
    OverwriteFiles overwrite =
        table.newOverwrite().validateFromSnapshot(fromSnapshotId).validateNoConflictingDeletes();
    inputs.forEach(overwrite::deleteFile);
    outputs.forEach(overwrite::addFile);
    return overwrite;
  }

  /** Only an unbroken history since the plan shows that a group was never committed. */
  private void discardUncommitted() {
    List<Integer> all = IntStream.range(0, result.getRewritesCount()).boxed().toList();
    if (uncommitted(all).isEmpty()) {
      return;
    }
    table.refresh();
    if (SnapshotUtil.currentAncestorIds(table).contains(result.getSnapshotId())) {
      uncommitted(all)
          .forEach(
              group ->
                  result
                      .getRewrites(group)
                      .getOutputsList()
                      .forEach(output -> table.io().deleteFile(output.getLocation())));
    }
  }
}
