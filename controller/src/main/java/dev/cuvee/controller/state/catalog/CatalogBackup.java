package dev.cuvee.controller.state.catalog;

import static dev.cuvee.controller.state.catalog.StoredRecords.record;
import static dev.cuvee.controller.state.catalog.StoredRecords.schemaRecord;
import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.collect.Streams;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.CatalogIdentity;
import dev.cuvee.proto.JournalEntry;
import dev.cuvee.proto.JournalPage;
import dev.cuvee.proto.StoredRecord;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipException;

/**
 * The catalog at one moment. It leaves out the tasks, since planning finds their work again.
 *
 * <p>The file is one gzip stream, whose checksum reveals damage or truncation. It holds a header
 * line and then the stored records, length-delimited and in the order of loading.
 */
public final class CatalogBackup {
  private static final byte[] HEADER = "cuvee-backup 1\n".getBytes(US_ASCII);
  private static final int BUFFER_BYTES = 64 << 10;

  private final List<StoredRecord> records;
  private final CatalogState state;

  private CatalogBackup(List<StoredRecord> records) {
    this.records = records;
    state = StoredRecords.stateOf(records);
  }

  /** It ends the gzip stream only on success, and leaves {@code out} open. */
  public static void write(CatalogState state, OutputStream out) throws IOException {
    GZIPOutputStream gzip = new GZIPOutputStream(out, BUFFER_BYTES);
    OutputStream buffered = new BufferedOutputStream(gzip, BUFFER_BYTES);
    buffered.write(HEADER);
    for (StoredRecord record : recordsOf(state)) {
      record.writeDelimitedTo(buffered);
    }
    buffered.flush();
    gzip.finish();
  }

  public static CatalogBackup read(InputStream file) throws IOException {
    List<StoredRecord> records = new ArrayList<>();
    try (InputStream in = new BufferedInputStream(new GZIPInputStream(file, BUFFER_BYTES))) {
      if (!Arrays.equals(in.readNBytes(HEADER.length), HEADER)) {
        throw new InvalidInputException("The file is not a backup that this Cuvée can read");
      }
      for (StoredRecord next; (next = StoredRecord.parseDelimitedFrom(in)) != null; ) {
        records.add(checkKnown(next));
      }
    } catch (ZipException | EOFException | InvalidProtocolBufferException e) {
      throw new InvalidInputException(
          "The file is not a backup, or is damaged or cut short: " + e.getMessage());
    }
    return new CatalogBackup(records);
  }

  /** The catalog as it was saved. */
  public CatalogState state() {
    return state;
  }

  /** The catalog after these later changes, which are in order. */
  public CatalogBackup rolledForward(List<JournalEntry> changes) throws IOException {
    Map<String, StoredRecord> byKey = new LinkedHashMap<>();
    records.forEach(record -> byKey.put(StoredRecords.key(record), record));
    for (JournalEntry change : changes) {
      for (JournalPage.Write write : change.getWritesList()) {
        if (write.hasValue()) {
          byKey.put(write.getKey(), checkKnown(StoredRecord.parseFrom(write.getValue())));
        } else {
          byKey.remove(write.getKey());
        }
      }
    }
    return new CatalogBackup(byKey.values().stream().sorted(StoredRecords.IN_LOAD_ORDER).toList());
  }

  /**
   * Adds the records of these tables, or all records if none is named. The catalog keeps its
   * identity.
   */
  public void restoreInto(Transaction tx, Set<String> tables) {
    CatalogIdentity identity = tx.state().identity();
    for (StoredRecord record : records) {
      if (tables.isEmpty() || tables.contains(ownerOf(record))) {
        tx.put(record.toBuilder());
      }
    }
    tx.putIdentity(identity);
  }

  private static String ownerOf(StoredRecord record) {
    return switch (record.getValueCase()) {
      case SCHEMA -> record.getSchema().getName();
      case AUTO_COMPACTION -> record.getAutoCompaction().getTable();
      default -> record.getTable();
    };
  }

  private static StoredRecord checkKnown(StoredRecord record) {
    if (StoredRecords.isTooNew(record)) {
      throw new ConflictException("The backup was written by a newer Cuvée");
    }
    return record;
  }

  private static List<StoredRecord> recordsOf(CatalogState state) {
    return Streams.concat(
            Stream.of(record().setCluster(state.cluster())),
            state.autoCompactions().values().stream().map(each -> record().setAutoCompaction(each)),
            state.schemaNames().stream().map(name -> schemaRecord(name, state.schema(name).json())),
            state.tables().stream().flatMap(StoredRecords::allOf))
        .map(StoredRecord.Builder::build)
        .sorted(StoredRecords.IN_LOAD_ORDER)
        .toList();
  }
}
