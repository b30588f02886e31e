package dev.cuvee.controller.simulation;

import com.google.common.collect.Lists;
import dev.cuvee.controller.simulation.Node.Answer;
import dev.cuvee.proto.Assignment;
import dev.cuvee.proto.AttemptId;
import dev.cuvee.proto.CommitReply;
import dev.cuvee.proto.CommitRequest;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.UploadedFile;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One attempt on a minion. Like the real one, it repeats a call until it has an answer. */
final class SimulatedAttempt {
  enum Progress {
    GOES_ON,
    ENDED,
    FAILED
  }

  final AttemptId id;

  private final Simulation simulation;
  private final World world;
  private final Assignment assignment;
  private final String name;
  private final List<UploadedFile> uploaded = new ArrayList<>();
  private Work work;

  SimulatedAttempt(Simulation simulation, Assignment assignment) {
    this.simulation = simulation;
    this.assignment = assignment;
    world = simulation.world;
    id = assignment.getAttempt();
    name = id.getTask() + "_" + id.getIndex() + "#" + id.getAttempt();
  }

  /** Makes the next call, after merging the inputs if it is the first. */
  Progress advance(Node node) {
    if (world.strikes(Event.ATTEMPT_FAILED, 0.05, name) || (work == null && !merge())) {
      return Progress.FAILED;
    }
    int sequence = uploaded.size();
    boolean commits = sequence == work.outputs().size();
    List<UploadedFile> stored = new ArrayList<>();
    if (world.strikes(Event.MESSAGE_DUPLICATED, 0.1, name)) {
      simulation.sendLate(
          commits ? this::commit : later -> later.call(() -> upload(later, sequence)));
    }
    Answer answer = commits ? commit(node) : node.call(() -> stored.add(upload(node, sequence)));
    if (answer == Answer.UNKNOWN || world.strikes(Event.REPLY_LOST, 0.1, name)) {
      // Some errors, such as a missing file, reach a minion as a failure.
      return answer == Answer.UNKNOWN && world.chance(0.2) ? Progress.FAILED : Progress.GOES_ON;
    }
    if (answer == Answer.REFUSED) {
      return Progress.FAILED;
    }
    uploaded.addAll(stored);
    return commits ? Progress.ENDED : Progress.GOES_ON;
  }

  private boolean merge() {
    world.trace.note(
        name, "reads", Lists.transform(assignment.getInputsList(), SegmentRecord::getFile));
    try {
      Optional<Integer> purged = simulation.purger.userOf(id.getTask());
      work =
          purged.isPresent()
              ? Work.purge(assignment, simulation.shelf, purged.get())
              : Work.merge(assignment, simulation.shelf);
      return true;
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  private UploadedFile upload(Node node, int sequence) throws IOException {
    world.trace.note(name, "uploads to", node);
    Path file = simulation.shelf.newPath();
    Visits.write(file, work.outputs().get(sequence));
    return node.outputs.store(id, sequence, file);
  }

  private Answer commit(Node node) {
    List<String> files = uploaded.stream().map(UploadedFile::getFile).toList();
    world.trace.note(name, "commits", files, "at", node);
    CommitRequest request =
        CommitRequest.newBuilder()
            .setAttempt(id)
            .addAllOutputs(uploaded)
            .setReport(work.report())
            .build();
    return node.call(
        () -> {
          CommitReply reply = node.outputs.commit(request);
          switch (reply.getOutcome()) {
            case COMMITTED -> {
              world.trace.note("  committed:", work.kind());
              simulation.judge.committed(name, files);
              simulation.operator.sawCommit(id.getTask());
            }
            case STAGED -> world.trace.note(" ", Event.PART_STAGED);
            case OUTDATED -> world.trace.note(" ", Event.COMMIT_OUTDATED, reply.getReason());
            case LEASE_LOST -> world.trace.note(" ", Event.COMMIT_LEASE_LOST, reply.getReason());
            default -> world.trace.note("  rejected:", reply.getReason());
          }
        });
  }
}
