package dev.cuvee.controller.catalog;

import static dev.cuvee.controller.catalog.StoredRecords.record;
import static dev.cuvee.controller.catalog.StoredRecords.recordOf;
import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.StoredRecord;
import dev.cuvee.proto.StoredRecord.ValueCase;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipException;

/**
 * The catalog of one moment, without its tasks: what needs work follows from the segments. As a
 * file it is one gzip stream, whose checksum tells a damaged or cut copy. That holds a header line
 * and then the stored records, each after its length and after the records that it depends on.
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
    for (ValueCase kind : StoredRecords.LOAD_ORDER) {
      for (StoredRecord record : recordsOf(kind, state).map(StoredRecord.Builder::build).toList()) {
        record.writeDelimitedTo(buffered);
      }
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
        if (StoredRecords.isTooNew(next)) {
          throw new InvalidInputException("The backup was written by a newer Cuvée");
        }
        records.add(next);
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

  /** Throws a {@link ConflictException} if a restore would overwrite something. */
  public static void checkEmpty(CatalogState target) {
    if (!target.schemaNames().isEmpty()) {
      throw new ConflictException(
          "A backup is restored only into an empty cluster, and this one has the table or schema "
              + target.schemaNames().iterator().next());
    }
    // Retention could move the very files that the restore has brought back.
    if (target.cluster().getDroppedTablesCount() > 0) {
      throw new ConflictException(
          "The files of the deleted table %s are not all in the trash yet; run RetentionManager first"
              .formatted(target.cluster().getDroppedTables(0).getName()));
    }
  }

  public void restoreInto(Transaction tx) {
    checkEmpty(tx.state());
    records.forEach(record -> tx.put(record.toBuilder()));
  }

  private static Stream<StoredRecord.Builder> recordsOf(ValueCase kind, CatalogState state) {
    return switch (kind) {
      case CLUSTER -> Stream.of(record().setCluster(state.cluster()));
      case AUTO_COMPACTION ->
          state.autoCompactions().values().stream().map(each -> record().setAutoCompaction(each));
      case SCHEMA ->
          state.schemaNames().stream()
              .map(
                  name ->
                      StoredRecords.schemaRecord(
                          name, state.findSchema(name).orElseThrow().json()));
      case TABLE_CONFIG ->
          state.tables().stream().map(table -> recordOf(table).setTableConfig(table.record()));
      case HEAD -> state.tables().stream().map(table -> recordOf(table).setHead(table.head()));
      case LINEAGE -> ofTables(state, TableSnapshot::lineage, StoredRecord.Builder::setLineage);
      case SEGMENT -> ofTables(state, TableSnapshot::allSegments, StoredRecord.Builder::setSegment);
      case SOURCE -> ofTables(state, TableSnapshot::sources, StoredRecord.Builder::setSource);
      case TARGET -> ofTables(state, TableSnapshot::targets, StoredRecord.Builder::setTarget);
      case PAST_REWRITE, RETIRED_INPUTS, UNDO ->
          state.tables().stream()
              .flatMap(History::recordsOf)
              .filter(record -> record.getValueCase() == kind);
      case TASK, SUBTASK, VALUE_NOT_SET -> Stream.empty();
    };
  }

  private static <T> Stream<StoredRecord.Builder> ofTables(
      CatalogState state,
      Function<TableSnapshot, Collection<T>> values,
      BiFunction<StoredRecord.Builder, T, StoredRecord.Builder> setter) {
    return state.tables().stream()
        .flatMap(
            table ->
                values.apply(table).stream().map(value -> setter.apply(recordOf(table), value)));
  }
}
