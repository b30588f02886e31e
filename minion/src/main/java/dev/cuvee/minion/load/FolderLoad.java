package dev.cuvee.minion.load;

import com.google.common.base.Ascii;
import dev.cuvee.engine.work.Jobs;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.ingest.BuiltSegment;
import dev.cuvee.ingest.Origin;
import dev.cuvee.ingest.SegmentBuilder;
import dev.cuvee.ingest.SegmentNames;
import dev.cuvee.ingest.job.FileNotes;
import dev.cuvee.ingest.job.FolderJob;
import dev.cuvee.ingest.job.FolderReport;
import dev.cuvee.ingest.rows.FileWorkers;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.minion.load.InputFolder.ListedFile;
import dev.cuvee.minion.task.TaskContext;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One attempt at a {@link FolderJob}. It builds a segment from each of the next files that the
 * table does not know. A file that cannot be read is left for the next run.
 */
final class FolderLoad {
  /** A subtask takes no further file beyond this, so that it ends well within its time-out. */
  private static final long MAX_BYTES = 4L << 30;

  private static final int MAX_MESSAGE_CHARS = 1_000;

  /** The files to read, and the URI after which the next subtask goes on, if there is more. */
  private record Batch(List<ListedFile> files, int knownCount, @Nullable String resumeAfter) {}

  private record BuiltFile(ListedFile entry, BuiltSegment segment) {}

  private final FolderJob job;
  private final InputFolder folder;
  private final RowlessFiles rowless;
  private final TaskContext context;
  private final TableConfig table;
  private final String settingsHash;
  private final SegmentBuilder builder;
  private final SegmentNames names;
  private final SortedMap<String, String> faultByUri = new ConcurrentSkipListMap<>();
  private final AtomicLong rowsRead = new AtomicLong();
  private final AtomicLong bytesRead = new AtomicLong();

  FolderLoad(FolderJob job, InputFolder folder, RowlessFiles rowless, TaskContext context) {
    this.job = job;
    this.folder = folder;
    this.rowless = rowless;
    this.context = context;
    this.table = job.table();
    this.settingsHash = job.readWith();
    this.builder = job.reading().builder(table);
    this.names = job.names(table);
  }

  /** Hands the segments to the context. */
  FolderReport run() throws IOException, InterruptedException {
    context.progress("Listing files", 0, 0);
    // For a large folder, fetching the table's records takes about as long as the listing.
    FutureTask<KnownFiles> fetch =
        new FutureTask<>(
            () -> KnownFiles.fetch(new LoadCalls(context), table.name(), job.folderUri()));
    new Thread(fetch, "known-files").start();
    List<ListedFile> listed =
        folder.list().stream().sorted(Comparator.comparing(ListedFile::uri)).toList();
    names.checkCanName(listed.size());
    context.progress("Finding new files", 0, 0);
    KnownFiles known = Jobs.await(fetch);
    Batch batch = nextBatch(listed, known);
    folder.checkCanLoad(batch.files());
    List<BuiltFile> builtFiles = readAll(batch.files());
    if (!listed.isEmpty() && faultByUri.size() == listed.size()) {
      // If every file fails, a wrong setting is more likely than files that are still being
      // written.
      throw new InvalidInputException("No file could be loaded. " + causes().get(0));
    }
    builtFiles.forEach(
        file -> rowless.remember(file.entry(), settingsHash, file.segment().summary(), known));
    List<BuiltFile> outputs =
        builtFiles.stream().filter(file -> file.segment().summary().rows() > 0).toList();
    outputs.forEach(file -> context.addOutput(file.segment().path()));
    Map<Origin, String> moves =
        known.findMoves(listed, outputs.stream().map(file -> file.segment().origin()).toList());
    return new FolderReport(
        outputs.stream()
            .map(file -> file.segment().summary().ledger())
            .reduce(Ledger.EMPTY, Ledger::plus),
        builtFiles.stream().mapToLong(file -> file.segment().omissions().skippedRows()).sum(),
        outputs.stream()
            .map(
                file ->
                    new FolderReport.Input(
                        file.entry().version(), moves.get(file.segment().origin())))
            .toList(),
        batch.knownCount(),
        faultByUri.size(),
        causes(),
        notes(builtFiles),
        batch.resumeAfter());
  }

  private Batch nextBatch(List<ListedFile> listed, KnownFiles known) {
    String after = job.resumeAfter();
    int maxFiles = job.maxFiles();
    List<ListedFile> files = new ArrayList<>();
    int knownCount = 0;
    long bytes = 0;
    String last = null;
    for (ListedFile entry : listed) {
      if (after != null && entry.uri().compareTo(after) <= 0) {
        continue;
      }
      if (known.has(entry, settingsHash) || rowless.has(entry, settingsHash, known)) {
        knownCount++;
      } else if (files.size() == maxFiles || bytes >= MAX_BYTES) {
        return new Batch(files, knownCount, last);
      } else {
        files.add(entry);
        bytes += entry.bytes();
      }
      last = entry.uri();
    }
    return new Batch(files, knownCount, null);
  }

  /**
   * Builds the files, and drops those that changed meanwhile. It checks at the end, so that it also
   * notices a slow writer.
   */
  private List<BuiltFile> readAll(List<ListedFile> files) throws IOException, InterruptedException {
    List<Optional<BuiltFile>> results =
        new FileWorkers(context.parallelism()).map(files, this::read);
    List<BuiltFile> unchanged = new ArrayList<>();
    for (BuiltFile file : results.stream().flatMap(Optional::stream).toList()) {
      if (folder.hasChanged(file.entry())) {
        leaveForNextRun(file.entry(), InputFolder.changed(file.entry()));
      } else {
        unchanged.add(file);
      }
    }
    return unchanged;
  }

  private Optional<BuiltFile> read(ListedFile entry) throws IOException {
    context.checkCancelled();
    try (InputFile.LocalFile local = folder.fetch(entry)) {
      BuiltSegment built =
          builder.build(
              new InputFile(local.path(), entry.name()),
              names.originUri(entry.uri()),
              context.scratchDir().resolve(UUID.randomUUID().toString()));
      context.progress(
          "Building segments",
          rowsRead.addAndGet(built.summary().rows()),
          bytesRead.addAndGet(entry.bytes()));
      return Optional.of(new BuiltFile(entry, built));
    } catch (InvalidInputException e) {
      leaveForNextRun(entry, e);
    } catch (NoSuchFileException e) {
      if (!folder.hasChanged(entry)) {
        throw e;
      }
      leaveForNextRun(entry, InputFolder.changed(entry));
    }
    return Optional.empty();
  }

  private void leaveForNextRun(ListedFile entry, InvalidInputException fault) {
    faultByUri.put(entry.uri(), shorten(String.valueOf(fault.getMessage())));
  }

  private List<String> causes() {
    return faultByUri.values().stream().limit(FolderReport.MAX_CAUSES).toList();
  }

  private static List<String> notes(List<BuiltFile> builtFiles) {
    FileNotes notes = new FileNotes();
    for (BuiltFile file : builtFiles) {
      file.segment().omissions().notes().forEach(note -> notes.add(file.entry().name(), note));
    }
    return notes.lines().stream().map(FolderLoad::shorten).toList();
  }

  private static String shorten(String message) {
    return Ascii.truncate(message, MAX_MESSAGE_CHARS, "...");
  }
}
