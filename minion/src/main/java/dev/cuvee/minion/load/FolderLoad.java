package dev.cuvee.minion.load;

import com.google.common.base.Ascii;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.ingest.BuiltSegment;
import dev.cuvee.ingest.Origin;
import dev.cuvee.ingest.SegmentBuilder;
import dev.cuvee.ingest.SegmentNames;
import dev.cuvee.ingest.job.FileNotes;
import dev.cuvee.ingest.job.FileWorkers;
import dev.cuvee.ingest.job.FolderJob;
import dev.cuvee.ingest.job.FolderReport;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.minion.load.InputFolder.Entry;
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
  private record Batch(List<Entry> files, int passedOver, @Nullable String resumeAfter) {}

  private record Read(Entry entry, BuiltSegment segment) {}

  private final FolderJob job;
  private final InputFolder folder;
  private final RowlessFiles rowless;
  private final TaskContext context;
  private final TableConfig table;
  private final String readWith;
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
    this.readWith = job.readWith();
    this.builder = job.reading().builder(table);
    this.names = job.names(table);
  }

  /** Hands the segments to the context. */
  FolderReport run() throws IOException, InterruptedException {
    context.progress("Listing files", 0, 0);
    List<Entry> listed = folder.list().stream().sorted(Comparator.comparing(Entry::uri)).toList();
    names.checkCanName(listed.size());
    context.progress("Finding new files", 0, 0);
    KnownFiles known = KnownFiles.fetch(new LoadCalls(context), table.name(), job.folderUri());
    Batch batch = nextBatch(listed, known);
    List<Read> reads = readAll(batch.files());
    if (!listed.isEmpty() && faultByUri.size() == listed.size()) {
      // That is more likely a wrong setting than a file which is still being written.
      throw new InvalidInputException("No file could be loaded. " + causes().get(0));
    }
    reads.forEach(read -> rowless.note(read.entry(), readWith, read.segment().summary(), known));
    List<Read> outputs =
        reads.stream().filter(read -> read.segment().summary().rows() > 0).toList();
    outputs.forEach(read -> context.addOutput(read.segment().path()));
    Map<Origin, String> moves =
        known.findMoves(listed, outputs.stream().map(read -> read.segment().origin()).toList());
    return new FolderReport(
        outputs.stream()
            .map(read -> read.segment().summary().ledger())
            .reduce(Ledger.EMPTY, Ledger::plus),
        reads.stream().mapToLong(read -> read.segment().omissions().skippedRows()).sum(),
        outputs.stream()
            .map(
                read ->
                    new FolderReport.Input(
                        read.entry().version(), moves.get(read.segment().origin())))
            .toList(),
        batch.passedOver(),
        faultByUri.size(),
        causes(),
        notes(reads),
        batch.resumeAfter());
  }

  private Batch nextBatch(List<Entry> listed, KnownFiles known) {
    String after = job.resumeAfter();
    int maxFiles = job.maxFiles();
    List<Entry> files = new ArrayList<>();
    int passedOver = 0;
    long bytes = 0;
    String last = null;
    for (Entry entry : listed) {
      if (after != null && entry.uri().compareTo(after) <= 0) {
        continue;
      }
      if (known.has(entry, readWith) || rowless.has(entry, readWith, known)) {
        passedOver++;
      } else if (files.size() == maxFiles || bytes >= MAX_BYTES) {
        return new Batch(files, passedOver, last);
      } else {
        files.add(entry);
        bytes += entry.bytes();
      }
      last = entry.uri();
    }
    return new Batch(files, passedOver, null);
  }

  /** Looks for changes only at the end, which gives a slow writer the most time to show itself. */
  private List<Read> readAll(List<Entry> files) throws IOException, InterruptedException {
    List<Optional<Read>> results = new FileWorkers(context.parallelism()).map(files, this::read);
    List<Read> whole = new ArrayList<>();
    for (Read read : results.stream().flatMap(Optional::stream).toList()) {
      if (folder.hasChanged(read.entry())) {
        leave(read.entry(), InputFolder.changed(read.entry()));
      } else {
        whole.add(read);
      }
    }
    return whole;
  }

  private Optional<Read> read(Entry entry) throws IOException {
    context.checkCancelled();
    try (InputFile.Unpacked local = folder.fetch(entry)) {
      BuiltSegment built =
          builder.build(
              new InputFile(local.path(), entry.name()),
              names.originUri(entry.uri()),
              context.scratchDir().resolve(UUID.randomUUID().toString()));
      context.progress(
          "Building segments",
          rowsRead.addAndGet(built.summary().rows()),
          bytesRead.addAndGet(entry.bytes()));
      return Optional.of(new Read(entry, built));
    } catch (InvalidInputException e) {
      leave(entry, e);
    } catch (NoSuchFileException e) {
      if (!folder.hasChanged(entry)) {
        throw e;
      }
      leave(entry, InputFolder.changed(entry));
    }
    return Optional.empty();
  }

  private void leave(Entry entry, InvalidInputException fault) {
    faultByUri.put(entry.uri(), shorten(String.valueOf(fault.getMessage())));
  }

  private List<String> causes() {
    return faultByUri.values().stream().limit(FolderReport.MAX_CAUSES).toList();
  }

  private static List<String> notes(List<Read> reads) {
    FileNotes notes = new FileNotes();
    for (Read read : reads) {
      read.segment().omissions().notes().forEach(note -> notes.add(read.entry().name(), note));
    }
    return notes.lines().stream().map(FolderLoad::shorten).toList();
  }

  private static String shorten(String message) {
    return Ascii.truncate(message, MAX_MESSAGE_CHARS, "...");
  }
}
