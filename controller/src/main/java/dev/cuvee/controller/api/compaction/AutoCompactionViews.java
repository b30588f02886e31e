package dev.cuvee.controller.api.compaction;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.controller.api.rest.Secrets;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.StoredDefinition;
import dev.cuvee.controller.work.autocompaction.AutoConfigs;
import dev.cuvee.controller.work.autocompaction.Backlog;
import dev.cuvee.controller.work.autocompaction.CompactionCapacity;
import dev.cuvee.controller.work.compaction.Chunk;
import dev.cuvee.format.table.JsonSection;
import dev.cuvee.proto.AutoCompactionRecord;
import dev.cuvee.proto.AutoCompactionRecord.Revision;
import java.time.Instant;
import java.util.List;

/** Automatic compaction in the shapes of Druid's replies. */
final class AutoCompactionViews {
  static final String POLICY = "newestSegmentFirst";

  private AutoCompactionViews() {}

  static JsonNode config(String json) {
    return Secrets.masked(JsonSection.parse(json, "compaction config").node());
  }

  static ObjectNode configs(CatalogState state) {
    ObjectNode view = JsonNodeFactory.instance.objectNode();
    view.putArray("compactionConfigs")
        .addAll(
            AutoConfigs.all(state).stream()
                .map(StoredDefinition::json)
                .map(AutoCompactionViews::config)
                .toList());
    return view;
  }

  static ObjectNode limits(CompactionCapacity limits) {
    ObjectNode view =
        JsonNodeFactory.instance
            .objectNode()
            .put("compactionTaskSlotRatio", limits.slotRatio())
            .put("maxCompactionTaskSlots", limits.maxSlots());
    view.putObject("compactionPolicy")
        .put("type", POLICY)
        .put(
            "priorityDatasource", limits.priorityTable().isEmpty() ? null : limits.priorityTable());
    return view;
  }

  static JsonNode revision(Revision revision) {
    ObjectNode view = JsonNodeFactory.instance.objectNode();
    view.set("globalConfig", limits(CompactionCapacity.of(revision.getLimits())));
    view.set("compactionConfig", config(revision.getConfigJson()));
    view.putObject("auditInfo")
        .put("author", revision.getAuthor())
        .put("comment", revision.getComment())
        .put("ip", revision.getIp());
    return view.put("auditTime", Instant.ofEpochMilli(revision.getSavedMs()).toString());
  }

  static JsonNode status(CatalogState state, AutoCompactionRecord stored, Instant now) {
    boolean enabled = !stored.getConfigJson().isEmpty();
    Backlog backlog =
        enabled ? Backlog.of(state, AutoConfigs.of(state, stored.getTable()), now) : Backlog.EMPTY;
    ObjectNode view =
        JsonNodeFactory.instance
            .objectNode()
            .put("dataSource", stored.getTable())
            .put("scheduleStatus", enabled ? "RUNNING" : "NOT_ENABLED");
    putCounts(view, "AwaitingCompaction", backlog.awaiting());
    putCounts(view, "Compacted", backlog.compacted());
    putCounts(view, "Skipped", backlog.skipped());
    backlog.problem().or(backlog::withheld).ifPresent(why -> view.put("message", why));
    return view;
  }

  static long bytes(List<Chunk> chunks) {
    return chunks.stream().mapToLong(Backlog::bytes).sum();
  }

  private static void putCounts(ObjectNode view, String state, List<Chunk> chunks) {
    view.put("bytes" + state, bytes(chunks))
        .put("segmentCount" + state, chunks.stream().mapToLong(c -> c.segments().size()).sum())
        .put("intervalCount" + state, chunks.size());
  }
}
