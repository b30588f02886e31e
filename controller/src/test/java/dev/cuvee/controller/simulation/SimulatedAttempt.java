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
import java.util.ArrayList;
import java.util.List;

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
  private final Table table;
  private final Assignment assignment;
  private final String name;
  private final List<UploadedFile> uploaded = new ArrayList<>();
  private Work work;

  SimulatedAttempt(Simulation simulation, Assignment assignment) {
    this.simulation = simulation;
    this.assignment = assignment;
    world = simulation.world;
    table = simulation.table(assignment.getTable());
    id = assignment.getAttempt();
    name = id.getTask() + "_" + id.getIndex() + "#" + id.getAttempt();
  }

  /** Makes the next call, after reading the inputs if it is the first. */
  Progress advance(Node node) {
    if (world.strikes(Event.ATTEMPT_FAILED, 0.05, name) || (work == null && !readInputs())) {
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

  private boolean readInputs() {
    world.trace.note(
        name, "reads", Lists.transform(assignment.getInputsList(), SegmentRecord::getFile));
    try {
      work = Work.of(assignment, table);
      return true;
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  private UploadedFile upload(Node node, int sequence) throws IOException {
    world.trace.note(name, "uploads to", node);
    return node.outputs.store(id, sequence, table.shelf.write(work.outputs().get(sequence)).path());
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
    Model.Request load =
        table.model.begin(work.loaded().stream().map(table.loader::folderLoadOf).toList());
    List<CommitReply> replies = new ArrayList<>();
    Answer answer = node.call(() -> replies.add(node.outputs.commit(request)));
    boolean rejected =
        replies.stream().anyMatch(reply -> reply.getOutcome() != CommitReply.Outcome.COMMITTED);
    replies.forEach(reply -> heard(reply, files));
    load.answered(rejected ? Answer.REFUSED : answer);
    return answer;
  }

  private void heard(CommitReply reply, List<String> files) {
    boolean loads = work.kind() == Event.FOLDER_LOADED;
    switch (reply.getOutcome()) {
      case COMMITTED -> {
        world.trace.note("  committed:", work.kind());
        // The catalog drops a load's outputs for the files that it has already.
        if (!loads) {
          table.judge.committed(name, files);
          table.operator.sawCommit(id.getTask());
        }
      }
      case STAGED -> world.trace.note(" ", Event.PART_STAGED);
      case OUTDATED -> world.trace.note(" ", Event.COMMIT_OUTDATED, reply.getReason());
      case LEASE_LOST -> world.trace.note(" ", Event.COMMIT_LEASE_LOST, reply.getReason());
      default -> {
        world.trace.note(" ", loads ? Event.FOLDER_REFUSED : "rejected:", reply.getReason());
        if (loads && reply.getReason().startsWith(Judge.REFUSED)) {
          table.inputFolder.refused(work.loaded());
        }
      }
    }
  }
}
