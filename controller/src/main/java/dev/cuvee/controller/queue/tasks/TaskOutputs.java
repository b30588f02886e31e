package dev.cuvee.controller.queue.tasks;

import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.ConflictException;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.deepstore.DeepStore.NewFile;
import dev.cuvee.controller.state.deepstore.DirectAccess;
import dev.cuvee.controller.state.deepstore.FileNames;
import dev.cuvee.controller.state.segments.SegmentBounds;
import dev.cuvee.controller.state.segments.SegmentRecords;
import dev.cuvee.controller.state.segments.StoredFile;
import dev.cuvee.controller.tasktype.TaskGenerator;
import dev.cuvee.controller.tasktype.TaskGenerator.Subtask;
import dev.cuvee.controller.tasktype.TaskTypes;
import dev.cuvee.format.Json;
import dev.cuvee.format.segment.SegmentBytes;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.ingest.Origin;
import dev.cuvee.proto.AttemptId;
import dev.cuvee.proto.BeginUploadRequest;
import dev.cuvee.proto.CommitReply;
import dev.cuvee.proto.CommitReply.Outcome;
import dev.cuvee.proto.CommitRequest;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.UploadedFile;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes an attempt's output files from upload to commit. It trusts only the files' own footers, and
 * does its I/O outside every lock. A file is deleted only once the catalog shows that its attempt
 * is over and did not commit it, so never while an outcome is unknown or other parts are awaited.
 */
public final class TaskOutputs {
  private static final Logger LOG = LoggerFactory.getLogger(TaskOutputs.class);

  private record Upload(AttemptId attempt, String table, String file) {}

  private record Running(TaskGenerator generator, Subtask subtask, int part, String fileTag) {
    /** Of three parts, the first numbers its outputs 0, 3, 6... and the second 1, 4, 7... */
    String outputName(int sequence, SegmentSummary output) {
      return generator.outputName(subtask, sequence * subtask.plan().parts() + part, output);
    }

    String fileStem(int sequence, SegmentSummary output) {
      return FileNames.tagged(outputName(sequence, output), fileTag);
    }
  }

  private final Catalog catalog;
  private final TaskQueue queue;
  private final TaskTypes types;
  private final DeepStore store;
  private final InstantSource clock;
  private final Set<Upload> undecided = Collections.synchronizedSet(new LinkedHashSet<>());

  public TaskOutputs(
      Catalog catalog, TaskQueue queue, TaskTypes types, DeepStore store, InstantSource clock) {
    this.catalog = catalog;
    this.queue = queue;
    this.types = types;
    this.store = store;
    this.clock = clock;
  }

  /**
   * Moves a received file to the deep store, under the name that its generator gives it.
   *
   * @throws ConflictException if the attempt can no longer commit
   */
  public UploadedFile store(AttemptId attempt, int sequence, Path received) throws IOException {
    Running running = stillRunning(attempt);
    String table = running.subtask().table().name();
    SegmentSummary summary = SegmentReader.open(received).summary();
    String name = running.fileStem(sequence, summary);
    StoredFile file =
        store
            .put(table, running.subtask().table().id(), List.of(new NewFile(name, received)))
            .get(0);
    undecided.add(new Upload(attempt, table, file.name()));
    return SegmentRecords.uploaded(file);
  }

  /** Like {@link #store}, for a file that the minion sends itself. Returns the file's name. */
  public String expect(BeginUploadRequest upload, DirectAccess direct) throws IOException {
    Running running = stillRunning(upload.getAttempt());
    String table = running.subtask().table().name();
    SegmentSummary summary = Json.read(upload.getSummaryJson(), SegmentSummary.class);
    String name = running.fileStem(upload.getSequence(), summary);
    String file = direct.begin(table, running.subtask().table().id(), name, upload.getDigest());
    undecided.add(new Upload(upload.getAttempt(), table, file));
    return file;
  }

  private Running stillRunning(AttemptId attempt) {
    return running(catalog.state(), attempt)
        .orElseThrow(() -> new ConflictException("The attempt can no longer commit"));
  }

  /** Ends the attempt, by committing its outputs if they may be. A repeat gets the same answer. */
  public CommitReply commit(CommitRequest request) throws IOException {
    AttemptId attempt = request.getAttempt();
    CatalogState state = catalog.state();
    adoptUploads(state, request);
    CommitReply reply = Subtasks.verdict(state, attempt).orElse(null);
    if (reply == null) {
      Running running = running(state, attempt).orElse(null);
      reply =
          running == null
              ? queue.drop(
                  attempt,
                  Subtasks.heldBy(state, attempt)
                      .flatMap(held -> Subtasks.whyOutdated(state, held))
                      .orElseThrow())
              : queue.commit(
                  attempt, describe(running, request.getOutputsList()), request.getReport());
    }
    deleteAbandoned();
    return reply;
  }

  /** Deletes the uploads of attempts that ended without committing them. */
  public void deleteAbandoned() {
    adoptInheritedParts();
    // Listed before the state is read, so that the state knows each of their attempts.
    List<Upload> uploads = List.copyOf(undecided);
    CatalogState state = catalog.state();
    for (Upload upload : uploads) {
      boolean decided =
          Subtasks.verdict(state, upload.attempt())
              .filter(verdict -> verdict.getOutcome() != Outcome.STAGED)
              .isPresent();
      if (decided && undecided.remove(upload) && isAbandoned(state, upload)) {
        try {
          store.delete(upload.table(), upload.file());
        } catch (IOException e) {
          LOG.warn("Could not delete {} of {}", upload.file(), upload.table(), e);
        }
      }
    }
  }

  private static boolean isAbandoned(CatalogState state, Upload upload) {
    return state.findTable(upload.table()).flatMap(table -> table.segment(upload.file())).isEmpty();
  }

  private void adoptInheritedParts() {
    for (SubtaskRecord part; (part = queue.inheritedParts.poll()) != null; ) {
      for (SegmentRecord output : part.getStagedOutputsList()) {
        undecided.add(new Upload(Subtasks.latestAttempt(part), part.getTable(), output.getFile()));
      }
    }
  }

  /** Notes the outputs that a commit names, since an earlier leader may have received them. */
  private void adoptUploads(CatalogState state, CommitRequest request) {
    AttemptId attempt = request.getAttempt();
    SubtaskRecord subtask = Subtasks.find(state, attempt).orElse(null);
    if (subtask != null && subtask.getAttempt() >= attempt.getAttempt()) {
      for (UploadedFile file : request.getOutputsList()) {
        undecided.add(new Upload(attempt, subtask.getTable(), file.getFile()));
      }
    }
  }

  private List<SegmentRecord> describe(Running running, List<UploadedFile> files)
      throws IOException {
    return store.inBulk(
        IntStream.range(0, files.size()).boxed().toList(),
        sequence -> describe(running, sequence, files.get(sequence)));
  }

  private SegmentRecord describe(Running running, int sequence, UploadedFile file)
      throws IOException {
    SegmentReader footer = readFooter(running.subtask().table().name(), file.getFile());
    SegmentSummary summary = footer.summary();
    String name = running.outputName(sequence, summary);
    StoredFile stored = new StoredFile(file.getFile(), file.getBytes(), file.getCrc());
    SegmentRecord.Builder record =
        SegmentRecords.describe(name, stored, summary, clock.instant())
            .mergeFrom(SegmentRecords.layoutOf(footer, running.subtask().table().config()));
    SegmentBounds.shardOf(footer).ifPresent(record::setShard);
    Origin.fromProperties(footer.properties())
        .map(Origin::properties)
        .ifPresent(record::putAllCustom);
    return record.build();
  }

  /** Empty if the attempt is over or its plan is outdated. */
  private Optional<Running> running(CatalogState state, AttemptId attempt) {
    return Subtasks.stillWanted(state, attempt)
        .map(
            subtask ->
                new Running(
                    types.generator(Subtasks.type(state, subtask)),
                    Subtasks.running(state, subtask),
                    subtask.getPart(),
                    subtask.getFileTag()));
  }

  private SegmentReader readFooter(String table, String file) throws IOException {
    try (SeekableByteChannel channel = store.open(table, file)) {
      return SegmentReader.open(file, channel.size(), SegmentBytes.seeking(channel));
    }
  }
}
