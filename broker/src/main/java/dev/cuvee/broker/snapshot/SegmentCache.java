package dev.cuvee.broker.snapshot;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Ticker;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.cuvee.broker.sql.Deadline;
import dev.cuvee.broker.syntax.QueryError;
import dev.cuvee.broker.syntax.QueryException;
import dev.cuvee.broker.view.TableView.SegmentFile;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.client.Quarantines;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The only folder that queries read. A segment gets here as a hard link if the deep store is on the
 * same disk, and otherwise as a copy. Either way, retention cannot take it from a running query.
 * Each file is checked before and after a query. Copies count towards the capacity, and the least
 * recently used make room. Safe from many threads.
 */
public final class SegmentCache {
  /** Copies segments, in one call, from the controller. */
  @FunctionalInterface
  public interface Downloader {
    void download(String table, List<SegmentRecord> segments, List<Path> targets)
        throws IOException;
  }

  private static final int BATCH_FILES = 500;
  private static final long BATCH_BYTES = 64 << 20;

  private record Key(String table, String file) {}

  /** It becomes present under {@code filling}; the cache's monitor guards the rest. */
  private static final class Entry {
    final Path path;
    final SegmentRecord segment;
    final CheckedFile file;
    volatile boolean present;
    int readers;
    long copiedBytes;

    Entry(Path path, SegmentRecord segment, Ticker ticker) {
      this.segment = segment;
      this.path = path;
      file = new CheckedFile(path, segment, ticker);
    }
  }

  private final Path folder;
  private final long capacityBytes;
  private final Downloader downloader;
  private final Ticker ticker;
  private final Map<Key, Entry> entries = new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true);

  /** Held for one batch at a time, so that queries take turns. */
  private final Lock filling = new ReentrantLock(/* fair= */ true);

  private long copiedBytes;
  private long nextId;

  public SegmentCache(Path folder, long capacityBytes, Downloader downloader, Ticker ticker) {
    this.ticker = ticker;
    this.folder = folder;
    this.capacityBytes = capacityBytes;
    this.downloader = downloader;
  }

  /** The files that one query reads. They stay until it is closed. */
  public final class Lease implements AutoCloseable {
    private final List<Entry> held = new ArrayList<>();

    public List<SegmentFile> add(Snapshot snapshot, Deadline deadline) throws QueryException {
      refuseQuarantined(snapshot);
      dropDamaged(snapshot, deadline);
      // All are held first, so that fetching one cannot push out another that is here already.
      List<Entry> wanted = hold(snapshot);
      held.addAll(wanted);
      List<Entry> batch = new ArrayList<>();
      long batchBytes = 0;
      List<SegmentFile> files = new ArrayList<>();
      for (Entry entry : wanted) {
        files.add(
            new SegmentFile(
                entry.segment.getName(),
                entry.path.getFileName().toString(),
                entry.segment.getRolledUp()));
        if (!entry.present) {
          batch.add(entry);
          batchBytes += entry.segment.getBytes();
        }
        boolean isLast = files.size() == wanted.size();
        if (batch.size() == BATCH_FILES
            || batchBytes >= BATCH_BYTES
            || (isLast && !batch.isEmpty())) {
          fill(batch, snapshot, deadline);
          batch.clear();
          batchBytes = 0;
        }
      }
      return files;
    }

    /** Call once the query has read the files, before its answer is believed. */
    public void checkUnchanged() throws QueryException {
      for (Entry entry : held) {
        if (!entry.file.isIntact()) {
          throw new QueryException(
              QueryError.SEGMENT_UNAVAILABLE,
              "segment %s was damaged while the query ran".formatted(entry.segment.getName()));
        }
      }
    }

    @Override
    public void close() {
      synchronized (SegmentCache.this) {
        held.forEach(entry -> entry.readers--);
      }
    }
  }

  public Lease lease() {
    return new Lease();
  }

  public synchronized long copiedBytes() {
    return copiedBytes;
  }

  /** Drops the files that have left their tables, so that deleted rows do not linger here. */
  public void dropDeparted(Snapshots snapshots) throws QueryException, IOException {
    for (String table : tables()) {
      keepOnly(table, snapshots.liveSegments(table));
    }
  }

  synchronized void keepOnly(String table, List<SegmentRecord> live) throws IOException {
    Set<String> files = live.stream().map(SegmentRecord::getFile).collect(toSet());
    for (var cached = entries.entrySet().iterator(); cached.hasNext(); ) {
      Map.Entry<Key, Entry> next = cached.next();
      Key key = next.getKey();
      if (key.table().equals(table)
          && !files.contains(key.file())
          && next.getValue().readers == 0) {
        discard(next.getValue());
        cached.remove();
      }
    }
  }

  private synchronized Set<String> tables() {
    return entries.keySet().stream().map(Key::table).collect(toSet());
  }

  private static void refuseQuarantined(Snapshot snapshot) throws QueryException {
    for (SegmentRecord segment : snapshot.segments()) {
      if (segment.hasQuarantine()) {
        throw unavailable(snapshot, Quarantines.explain(snapshot.table(), segment));
      }
    }
  }

  /** A fresh copy gets a new name, so that nothing that DuckDB remembers of the old one counts. */
  private void dropDamaged(Snapshot snapshot, Deadline deadline) throws QueryException {
    for (SegmentRecord segment : snapshot.segments()) {
      deadline.check();
      Key key = new Key(snapshot.table(), segment.getFile());
      Entry entry;
      synchronized (this) {
        entry = entries.get(key);
      }
      if (entry != null && entry.present && !entry.file.isIntact()) {
        try {
          forget(key, entry);
        } catch (IOException e) {
          throw unavailable(snapshot, e.getMessage());
        }
      }
    }
  }

  private synchronized void forget(Key key, Entry entry) throws IOException {
    entries.remove(key, entry);
    discard(entry);
  }

  private static QueryException unavailable(Snapshot snapshot, @Nullable String reason) {
    return new QueryException(
        QueryError.SEGMENT_UNAVAILABLE,
        "cannot read the segments of " + snapshot.table() + ": " + reason);
  }

  private synchronized List<Entry> hold(Snapshot snapshot) {
    List<Entry> held = new ArrayList<>();
    for (SegmentRecord segment : snapshot.segments()) {
      Entry entry =
          entries.computeIfAbsent(
              new Key(snapshot.table(), segment.getFile()),
              key -> new Entry(folder.resolve(nextId++ + ".parquet"), segment, ticker));
      entry.readers++;
      held.add(entry);
    }
    return held;
  }

  private void fill(List<Entry> batch, Snapshot snapshot, Deadline deadline) throws QueryException {
    deadline.check();
    if (!Uninterruptibles.tryLockUninterruptibly(filling, deadline.remaining())) {
      throw deadline.exceeded();
    }
    try {
      List<Entry> remote = new ArrayList<>();
      for (Entry entry : batch) {
        entry.present = entry.present || link(entry, snapshot);
        if (!entry.present) {
          remote.add(entry);
        }
      }
      if (!remote.isEmpty()) {
        copy(remote, snapshot.table());
      }
    } catch (IOException | StatusRuntimeException e) {
      throw unavailable(snapshot, e.getMessage());
    } finally {
      filling.unlock();
    }
  }

  private static boolean link(Entry entry, Snapshot snapshot) throws IOException {
    if (snapshot.directory().isEmpty()) {
      return false;
    }
    try {
      Files.createLink(entry.path, Path.of(snapshot.directory(), entry.segment.getFile()));
    } catch (IOException | UnsupportedOperationException elsewhere) {
      return false;
    }
    if (entry.file.isIntact()) {
      return true;
    }
    // Or the download that follows would write through the link, into the deep store.
    Files.delete(entry.path);
    return false;
  }

  private void copy(List<Entry> batch, String table) throws IOException, QueryException {
    try {
      for (Entry entry : batch) {
        reserve(entry, entry.segment.getBytes());
      }
      downloader.download(
          table,
          batch.stream().map(entry -> entry.segment).toList(),
          batch.stream().map(entry -> entry.path).toList());
      for (Entry entry : batch) {
        entry.file.trust();
      }
    } catch (IOException | QueryException | RuntimeException e) {
      for (Entry entry : batch) {
        discard(entry);
      }
      throw e;
    }
    batch.forEach(entry -> entry.present = true);
  }

  private synchronized void reserve(Entry entry, long bytes) throws IOException, QueryException {
    Iterator<Entry> oldestFirst = entries.values().iterator();
    while (copiedBytes + bytes > capacityBytes) {
      if (!oldestFirst.hasNext()) {
        throw new QueryException(
            QueryError.RESOURCE_LIMIT,
            "the segments of the running queries do not fit in broker.cacheMb (%d MiB)"
                .formatted(capacityBytes >> 20));
      }
      Entry oldest = oldestFirst.next();
      if (oldest.readers == 0 && oldest.copiedBytes > 0) {
        discard(oldest);
        oldestFirst.remove();
      }
    }
    entry.copiedBytes = bytes;
    copiedBytes += bytes;
  }

  private synchronized void discard(Entry entry) throws IOException {
    Files.deleteIfExists(entry.path);
    copiedBytes -= entry.copiedBytes;
    entry.copiedBytes = 0;
  }
}
