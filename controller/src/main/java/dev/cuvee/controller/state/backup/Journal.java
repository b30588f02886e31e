package dev.cuvee.controller.state.backup;

import com.google.protobuf.ByteString;
import dev.cuvee.controller.state.catalog.CatalogBackup;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.deepstore.RecoveryArea;
import dev.cuvee.proto.CatalogIdentity;
import dev.cuvee.proto.JournalEntry;
import dev.cuvee.proto.JournalFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Copies one term's changes to the deep store. A change is noted only once ZooKeeper has committed
 * it, so a deposed leader's late write does no harm. Writes happen outside the catalog's lock, and
 * callers who wait at the same time share one file.
 */
final class Journal {
  /** Changes beyond this are dropped while the store is down. A backup then takes their place. */
  private static final long MAX_PENDING_BYTES = 16 << 20;

  /** Bounds the reads of a restore. */
  private static final int FILES_PER_BACKUP = 1_000;

  private final RecoveryArea area;

  /** Whoever needs both locks takes this one first. */
  private final Object appending = new Object();

  private final Object backingUp = new Object();
  private final Deque<JournalEntry> pending = new ArrayDeque<>();
  private long pendingBytes;
  private CatalogState latest;

  /** The last change that a restore would include. Zero if this catalog has no backup yet. */
  private long storedThrough;

  private int filesSinceBackup;

  /** What the newest backup holds, if this term wrote it. */
  private @Nullable CatalogState backedUp;

  /** {@code own} are the files that this catalog has in the store. */
  Journal(RecoveryArea area, CatalogState state, List<BackupFile> own) {
    this.area = area;
    latest = state;
    storedThrough =
        own.stream().filter(BackupFile::isBackup).mapToLong(BackupFile::last).max().orElse(0);
    for (BackupFile file : own) {
      if (storedThrough > 0 && file.continues(storedThrough)) {
        storedThrough = file.last();
        filesSinceBackup++;
      }
    }
  }

  static List<JournalEntry> read(ByteString file) throws IOException {
    try (InputStream in = new GZIPInputStream(file.newInput())) {
      return JournalFile.parseFrom(in).getEntriesList();
    }
  }

  synchronized void note(JournalEntry entry, CatalogState after) {
    latest = after;
    pending.add(entry);
    pendingBytes += entry.getSerializedSize();
    while (pendingBytes > MAX_PENDING_BYTES) {
      pendingBytes -= pending.remove().getSerializedSize();
    }
  }

  /** Returns once the store has every change that was noted before the call. */
  void flush() throws IOException {
    CatalogIdentity wanted = latest().identity();
    if (isStored(wanted)) {
      return;
    }
    synchronized (appending) {
      if (!isStored(wanted)) {
        List<JournalEntry> entries = entriesToAppend();
        if (entries.isEmpty()) {
          writeBackup();
        } else {
          append(wanted, entries);
        }
      }
    }
  }

  /** Keeps the backup before the new one, in case the new one is damaged later. */
  void backUpIfDue() throws IOException {
    if (isBackupDue()) {
      writeBackup();
      deleteAllButTwoBackups();
    }
  }

  /** Makes sure that the newest backup would restore without this file, even with no journal. */
  void release(String table, String file) throws IOException {
    synchronized (backingUp) {
      if (!mayNeed(table, file)) {
        return;
      }
      writeBackup();
    }
    deleteAllButTwoBackups();
  }

  /** Leaves only a new backup, and nothing of the catalogs that this one was restored from. */
  void replaceHistory() throws IOException {
    CatalogIdentity saved;
    List<BackupFile> files;
    // An append that was under way could otherwise bring old changes back after the listing.
    synchronized (appending) {
      saved = writeBackup();
      files = listBetweenWrites();
    }
    for (BackupFile file : files) {
      boolean isOlder =
          file.catalogId().equals(saved.getId())
              && file.last() <= saved.getSequence()
              && !file.name().equals(BackupFile.backupName(saved));
      if (isOlder || saved.getRestoredFromList().contains(file.catalogId())) {
        area.delete(file.name());
      }
    }
  }

  private void deleteAllButTwoBackups() throws IOException {
    String id = latest().identity().getId();
    List<BackupFile> own =
        listBetweenWrites().stream().filter(file -> file.catalogId().equals(id)).toList();
    List<BackupFile> backups = own.stream().filter(BackupFile::isBackup).toList();
    if (backups.size() > 1) {
      BackupFile previous = backups.get(backups.size() - 2);
      for (BackupFile file : own) {
        if (file.last() <= previous.last() && !file.equals(previous)) {
          area.delete(file.name());
        }
      }
    }
  }

  /** No write is under way, so each draft in the list is abandoned and may be deleted. */
  private List<BackupFile> listBetweenWrites() throws IOException {
    synchronized (appending) {
      synchronized (backingUp) {
        return BackupFile.listIn(area);
      }
    }
  }

  private CatalogIdentity writeBackup() throws IOException {
    synchronized (backingUp) {
      CatalogState state = latest();
      ByteString.Output content = ByteString.newOutput();
      CatalogBackup.write(state, content);
      area.write(BackupFile.backupName(state.identity()), content.toByteString());
      synchronized (this) {
        backedUp = state;
        filesSinceBackup = 0;
        markStored(state.identity().getSequence());
      }
      return state.identity();
    }
  }

  private void append(CatalogIdentity catalog, List<JournalEntry> entries) throws IOException {
    ByteString.Output content = ByteString.newOutput();
    try (OutputStream out = new GZIPOutputStream(content)) {
      JournalFile.newBuilder().addAllEntries(entries).build().writeTo(out);
    }
    long last = entries.get(entries.size() - 1).getSequence();
    area.write(
        BackupFile.journalName(catalog, entries.get(0).getSequence(), last),
        content.toByteString());
    synchronized (this) {
      filesSinceBackup++;
      markStored(last);
    }
  }

  /** None if the pending changes do not continue what the store has. */
  private synchronized List<JournalEntry> entriesToAppend() {
    boolean continues =
        storedThrough > 0
            && !pending.isEmpty()
            && pending.element().getSequence() == storedThrough + 1;
    return continues ? List.copyOf(pending) : List.of();
  }

  private synchronized void markStored(long sequence) {
    storedThrough = Math.max(storedThrough, sequence);
    while (!pending.isEmpty() && pending.element().getSequence() <= storedThrough) {
      pendingBytes -= pending.remove().getSerializedSize();
    }
  }

  private synchronized boolean isStored(CatalogIdentity wanted) {
    return storedThrough >= wanted.getSequence();
  }

  private synchronized boolean isBackupDue() {
    return filesSinceBackup >= FILES_PER_BACKUP;
  }

  private synchronized boolean mayNeed(String table, String file) {
    return backedUp == null
        || backedUp.findTable(table).filter(saved -> saved.isLive(file)).isPresent();
  }

  synchronized CatalogState latest() {
    return latest;
  }
}
