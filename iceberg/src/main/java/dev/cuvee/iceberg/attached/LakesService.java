package dev.cuvee.iceberg.attached;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Striped;
import dev.cuvee.controller.api.rpc.Replies;
import dev.cuvee.controller.queue.tasks.Subtasks;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.ConflictException;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.upkeep.retention.RetentionSettings;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.iceberg.lake.LakeIO;
import dev.cuvee.iceberg.maintain.Batch;
import dev.cuvee.iceberg.maintain.Committer;
import dev.cuvee.iceberg.maintain.JobMaker;
import dev.cuvee.iceberg.maintain.OneRun;
import dev.cuvee.iceberg.maintain.Upkeep;
import dev.cuvee.iceberg.rewrite.OutputNames;
import dev.cuvee.iceberg.rewrite.TableShape;
import dev.cuvee.proto.AttemptId;
import dev.cuvee.proto.LakeCommitRequest;
import dev.cuvee.proto.LakeFileRequest;
import dev.cuvee.proto.LakeJob;
import dev.cuvee.proto.LakeOutcome;
import dev.cuvee.proto.LakeResult;
import dev.cuvee.proto.LakeSurvey;
import dev.cuvee.proto.LakesGrpc;
import dev.cuvee.proto.SignedRequest;
import dev.cuvee.proto.SubtaskRecord;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import org.apache.iceberg.Table;

/**
 * Serves the minions that work on attached tables. The commit has two steps. A running subtask is
 * the stored intent, and its attempt's id goes into the other catalog's snapshot. The subtask's own
 * commit then stores the outcome.
 */
final class LakesService extends LakesGrpc.LakesImplBase {
  /** Bounds the transaction that stores a survey's subtasks. */
  private static final int MOST_BATCHES = 200;

  /** Vended credentials usually last an hour. */
  private static final Duration CREDENTIALS_LIFE = Duration.ofMinutes(5);

  private final Catalog catalog;
  private final Mirrors mirrors;
  private final RetentionSettings retention;
  private final InstantSource clock;

  /** Commits to one table take turns, rather than make each other retry. */
  private final Striped<Lock> turns = Striped.lazyWeakLock(1024);

  private record Running(TableSnapshot table, SubtaskRecord subtask) {
    Step step() {
      return Step.of(subtask.getPayload());
    }

    String attempt() {
      return OutputNames.attemptId(
          String.join(
              " ",
              table.id(),
              Subtasks.name(subtask),
              subtask.getFileTag(),
              Integer.toString(subtask.getAttempt())));
    }
  }

  LakesService(Catalog catalog, Mirrors mirrors, RetentionSettings retention, InstantSource clock) {
    this.catalog = catalog;
    this.mirrors = mirrors;
    this.retention = retention;
    this.clock = clock;
  }

  @Override
  public void survey(AttemptId attempt, StreamObserver<LakeSurvey> caller) {
    Replies.answer(caller, () -> surveyOf(running(attempt)));
  }

  @Override
  public void describe(AttemptId attempt, StreamObserver<LakeJob> caller) {
    Replies.answer(caller, () -> jobOf(running(attempt)));
  }

  @Override
  public void sign(LakeFileRequest request, StreamObserver<SignedRequest> caller) {
    Replies.answer(caller, () -> signed(running(request.getAttempt()), request));
  }

  @Override
  public void discard(LakeFileRequest request, StreamObserver<LakeOutcome> caller) {
    Replies.answer(
        caller,
        () -> {
          ioOfOutput(running(request.getAttempt()), request.getLocation())
              .delete(request.getLocation());
          return LakeOutcome.getDefaultInstance();
        });
  }

  @Override
  public void commit(LakeCommitRequest request, StreamObserver<LakeOutcome> caller) {
    Replies.answer(
        caller,
        () -> {
          Lock turn = turns.get(running(request.getAttempt()).table.id());
          turn.lock();
          try {
            return committed(running(request.getAttempt()), request.getResult());
          } finally {
            turn.unlock();
          }
        });
  }

  private Running running(AttemptId attempt) {
    CatalogState state = catalog.state();
    SubtaskRecord subtask =
        Subtasks.stillWanted(state, attempt)
            .filter(held -> state.table(held.getTable()).isAttached())
            .orElseThrow(() -> new ConflictException("The attempt can no longer commit"));
    return new Running(state.table(subtask.getTable()), subtask);
  }

  /** A task tries each batch once. A conflict changes a batch's files or deletes, and so its id. */
  private LakeSurvey surveyOf(Running running) throws IOException {
    Mirror mirror = mirrors.refresh(running.table);
    Set<String> tried =
        catalog.state().task(running.subtask.getTask()).subtasks().stream()
            .filter(other -> other.getTableId().equals(running.table.id()))
            .map(other -> Step.of(other.getPayload()).batch())
            .collect(toSet());
    Map<String, Batch> batches = Maps.filterKeys(mirror.batches(), id -> !tried.contains(id));
    LakeSurvey.Builder survey = LakeSurvey.newBuilder();
    if (batches.isEmpty() || running.step().round() >= OneRun.MOST_ROUNDS) {
      return survey
          .setOutcome(
              Upkeep.run(
                  mirrors.load(mirror.attachment),
                  mirror.listing,
                  mirror.attachment.policy(),
                  mirror.plan,
                  clock.instant()))
          .build();
    }
    batches.entrySet().stream()
        .limit(MOST_BATCHES)
        .forEach(
            batch ->
                survey
                    .addBatchesBuilder()
                    .setId(batch.getKey())
                    .setDescription(batch.getValue().describe()));
    return survey.setHasMore(batches.size() > MOST_BATCHES).build();
  }

  /** A retry looks at the table again, since the attempt before may have committed. */
  private LakeJob jobOf(Running running) throws IOException {
    String id = running.step().batch();
    Mirror mirror =
        mirrors.where(
            running.table,
            last -> running.subtask.getAttempt() == 1 && last.batches().containsKey(id));
    Batch batch = mirror.batches().get(id);
    return batch == null
        ? LakeJob.getDefaultInstance()
        : new JobMaker(mirror.listing, mirror.attachment.policy())
            .describe(batch, running.attempt());
  }

  private SignedRequest signed(Running running, LakeFileRequest request) throws IOException {
    String location = request.getLocation();
    if (!request.getMd5().isEmpty()) {
      return ioOfOutput(running, location).signWrite(location, request.getMd5());
    }
    Mirror mirror = withCredentials(running);
    if (!mirror.hasFile(location)) {
      throw new ConflictException(location + " is not a live file of the table");
    }
    return LakeIO.of(mirror.listing.table()).signRead(location);
  }

  private LakeIO ioOfOutput(Running running, String location) throws IOException {
    Table table = withCredentials(running).listing.table();
    new TableShape(TableShape.describe(table)).checkIsOutputOf(running.attempt(), location);
    return LakeIO.of(table);
  }

  private Mirror withCredentials(Running running) throws IOException {
    return mirrors.where(
        running.table, last -> last.seenAt.plus(CREDENTIALS_LIFE).isAfter(clock.instant()));
  }

  private LakeOutcome committed(Running running, LakeResult result) throws IOException {
    if (!result.getAttempt().equals(running.attempt())) {
      throw new InvalidInputException("The result is another attempt's");
    }
    Mirror mirror =
        mirrors.where(running.table, last -> last.listing.snapshotId() == result.getSnapshotId());
    return new Committer(
            mirrors.load(mirror.attachment),
            mirror.listing,
            result,
            new Committer.Author(running.subtask.getTask(), retention.trashLifeOf(running.table)))
        .commit();
  }
}
