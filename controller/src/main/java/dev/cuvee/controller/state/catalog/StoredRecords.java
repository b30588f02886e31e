package dev.cuvee.controller.state.catalog;

import static dev.cuvee.proto.StoredRecord.ValueCase.AUTO_COMPACTION;
import static dev.cuvee.proto.StoredRecord.ValueCase.CLUSTER;
import static dev.cuvee.proto.StoredRecord.ValueCase.HEAD;
import static dev.cuvee.proto.StoredRecord.ValueCase.LINEAGE;
import static dev.cuvee.proto.StoredRecord.ValueCase.LOADED_FILE;
import static dev.cuvee.proto.StoredRecord.ValueCase.PAST_REPLACEMENT;
import static dev.cuvee.proto.StoredRecord.ValueCase.RETIRED_INPUTS;
import static dev.cuvee.proto.StoredRecord.ValueCase.SCHEMA;
import static dev.cuvee.proto.StoredRecord.ValueCase.SEGMENT;
import static dev.cuvee.proto.StoredRecord.ValueCase.SUBTASK;
import static dev.cuvee.proto.StoredRecord.ValueCase.TABLE_CONFIG;
import static dev.cuvee.proto.StoredRecord.ValueCase.TARGET;
import static dev.cuvee.proto.StoredRecord.ValueCase.TASK;
import static dev.cuvee.proto.StoredRecord.ValueCase.UNDO;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;
import dev.cuvee.proto.LoadedFileRecord;
import dev.cuvee.proto.SchemaRecord;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.StoredRecord;
import dev.cuvee.proto.StoredRecord.ValueCase;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The stored form of the catalog: each record's envelope and key, and how they are read back. */
final class StoredRecords {
  /** Raised when records gain a field that an older release would be wrong to ignore. */
  static final int FORMAT_VERSION = 3;

  /** Owners come before what they own, and lineage before the segments that it hides. */
  private static final List<ValueCase> LOAD_ORDER =
      List.of(
          CLUSTER,
          AUTO_COMPACTION,
          SCHEMA,
          TABLE_CONFIG,
          HEAD,
          LINEAGE,
          SEGMENT,
          LOADED_FILE,
          TARGET,
          PAST_REPLACEMENT,
          RETIRED_INPUTS,
          UNDO,
          TASK,
          SUBTASK);

  static final Comparator<StoredRecord> IN_LOAD_ORDER =
      Comparator.comparingInt(record -> LOAD_ORDER.indexOf(record.getValueCase()));

  private static final Logger LOG = LoggerFactory.getLogger(StoredRecords.class);

  private StoredRecords() {}

  static StoredRecord.Builder record() {
    return StoredRecord.newBuilder().setFormatVersion(FORMAT_VERSION);
  }

  static StoredRecord.Builder schemaRecord(String name, String json) {
    return record().setSchema(SchemaRecord.newBuilder().setName(name).setJson(json));
  }

  static StoredRecord.Builder recordOf(TableSnapshot table) {
    return record().setTable(table.name());
  }

  /** All the records of a table, but not its schema. */
  static Stream<StoredRecord.Builder> allOf(TableSnapshot table) {
    History history = table.history();
    return Streams.concat(
        Stream.of(
            recordOf(table).setTableConfig(table.record()), recordOf(table).setHead(table.head())),
        table.lineage().stream().map(each -> recordOf(table).setLineage(each)),
        table.allSegments().stream().map(each -> recordOf(table).setSegment(each)),
        table.loadedFiles().stream().map(each -> recordOf(table).setLoadedFile(each)),
        table.targets().stream().map(each -> recordOf(table).setTarget(each)),
        history.pastReplacements().stream().map(each -> recordOf(table).setPastReplacement(each)),
        history.allRetiredInputs().stream().map(each -> recordOf(table).setRetiredInputs(each)),
        history.undos().stream().map(each -> recordOf(table).setUndo(each)));
  }

  /**
   * A record's key: its kind, the start of its owner's name, and a hash of the owner and its id.
   */
  static String key(StoredRecord record) {
    String table = record.getTable();
    return switch (record.getValueCase()) {
      case CLUSTER -> key("cluster", "", "");
      case AUTO_COMPACTION -> key("compaction", record.getAutoCompaction().getTable(), "");
      case SCHEMA -> key("schema", record.getSchema().getName(), "");
      case TABLE_CONFIG -> key("table", table, "");
      case HEAD -> key("watermarks", table, "");
      case SEGMENT -> key("segment", table, record.getSegment().getFile());
      case LINEAGE -> key("lineage", table, record.getLineage().getId());
      case LOADED_FILE -> key("source", table, record.getLoadedFile().getId());
      case TARGET -> key("target", table, record.getTarget().getName());
      case PAST_REPLACEMENT -> key("history", table, record.getPastReplacement().getId());
      case RETIRED_INPUTS -> key("retired", table, record.getRetiredInputs().getLineageId());
      case UNDO -> key("undo", table, record.getUndo().getTask());
      case TASK -> key("task", record.getTask().getName(), "");
      case SUBTASK ->
          key("subtask", record.getSubtask().getTask(), "" + record.getSubtask().getIndex());
      case VALUE_NOT_SET -> throw new IllegalArgumentException("An empty record has no key");
    };
  }

  /** Tasks are not backed up: what needs work follows from the segments. */
  static boolean isOfTask(String key) {
    return key.startsWith("task-") || key.startsWith("subtask-");
  }

  private static String key(String kind, String owner, String id) {
    String hash = Hashing.sha256().hashString(owner + "/" + id, UTF_8).toString();
    String readable = owner.substring(0, Math.min(owner.length(), 24)).replaceAll("\\W", "_");
    return kind + "-" + readable + "-" + hash.substring(0, 32);
  }

  static CatalogState load(Collection<ByteString> values) throws IOException {
    List<StoredRecord> records = new ArrayList<>();
    for (ByteString value : values) {
      StoredRecord record = StoredRecord.parseFrom(value);
      if (isTooNew(record)) {
        throw new IOException(
            ("The catalog was written by a newer Cuvée (record format %d; this release reads up to"
                    + " %d). Upgrade this controller.")
                .formatted(record.getFormatVersion(), FORMAT_VERSION));
      }
      records.add(record);
    }
    return stateOf(records);
  }

  static boolean isTooNew(StoredRecord record) {
    return record.getFormatVersion() > FORMAT_VERSION
        || !LOAD_ORDER.contains(record.getValueCase());
  }

  static CatalogState stateOf(List<StoredRecord> records) {
    ListMultimap<ValueCase, StoredRecord> byKind = ArrayListMultimap.create();
    ListMultimap<String, SegmentRecord> segments = ArrayListMultimap.create();
    ListMultimap<String, LoadedFileRecord> loadedFiles = ArrayListMultimap.create();
    for (StoredRecord record : records) {
      switch (record.getValueCase()) {
        case SEGMENT -> segments.put(record.getTable(), record.getSegment());
        case LOADED_FILE -> loadedFiles.put(record.getTable(), record.getLoadedFile());
        default -> byKind.put(record.getValueCase(), record);
      }
    }
    CatalogState state = CatalogState.EMPTY;
    for (ValueCase kind : LOAD_ORDER) {
      for (StoredRecord record : byKind.get(kind)) {
        state = state.with(record);
      }
    }
    // These are nearly all of a large catalog, so they are indexed in bulk.
    for (String table : Sets.union(segments.keySet(), loadedFiles.keySet())) {
      state =
          state.with(state.table(table).withInitial(segments.get(table), loadedFiles.get(table)));
    }
    for (TableSnapshot table : state.tables()) {
      table
          .storedConfig()
          .problem()
          .ifPresent(
              problem ->
                  LOG.error(
                      "Table {} keeps its data, but is out of service. {}", table.name(), problem));
    }
    return state;
  }
}
