package dev.cuvee.controller.api.segments;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Collections2;
import com.google.common.net.UrlEscapers;
import dev.cuvee.controller.state.catalog.History;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.segments.OutdatedFiles;
import dev.cuvee.format.column.TimeColumn;
import dev.cuvee.proto.LineageEntry;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SegmentRef;
import dev.cuvee.proto.TargetRecord;
import io.javalin.http.Context;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How REST shows a table's segments. */
final class SegmentViews {
  record Snapshot(
      long version, long savedRows, long savedBytes, Collection<SnapshotSegment> segments) {}

  record SnapshotSegment(
      String name,
      String uri,
      String downloadUrl,
      long rows,
      long bytes,
      @Nullable Long startTimeMs,
      @Nullable Long endTimeMs,
      String level,
      boolean needsUpgrade) {}

  record Lineage(String tableNameWithType, Map<String, Entry> lineageEntries) {}

  record Entry(String state, long timestamp, List<String> segmentsFrom, List<String> segmentsTo) {}

  private SegmentViews() {}

  /** Its links name files rather than segments, so they still give this version after a change. */
  static Snapshot snapshot(Context ctx, TableSnapshot table, DeepStore store) {
    String folderUrl = folderUrl(ctx, table);
    // A file's name needs no escaping, so all URIs begin alike.
    String anyUri = store.uri(table.name(), "any").toString();
    String folderUri = anyUri.substring(0, anyUri.lastIndexOf('/') + 1);
    boolean isOwn = !table.isAttached();
    OutdatedFiles outdated = new OutdatedFiles(table.storedConfig().ifUsable());
    return new Snapshot(
        table.version(),
        table.saving().getRows(),
        table.saving().getBytes(),
        Collections2.transform(
            table.liveSegments(),
            segment ->
                new SnapshotSegment(
                    segment.getName(),
                    isOwn ? folderUri + segment.getFile() : segment.getFile(),
                    isOwn ? folderUrl + segment.getFile() : "",
                    segment.getRows(),
                    segment.getBytes(),
                    segment.hasStartMs() ? segment.getStartMs() : null,
                    segment.hasEndMs() ? segment.getEndMs() : null,
                    segment.getMerge().getLevel(),
                    isOwn && outdated.reason(segment).isPresent())));
  }

  /** What replacements hide: their inputs, or their uploads while they are in progress. */
  static Stream<SegmentRecord> replaced(TableSnapshot table) {
    return Stream.concat(
        replacementEntries(table).flatMap(entry -> table.hiddenBy(entry).stream()),
        table.targets().stream().filter(TargetRecord::hasSegment).map(TargetRecord::getSegment));
  }

  static Lineage lineage(TableSnapshot table) {
    Map<String, Entry> entries = new LinkedHashMap<>();
    for (LineageEntry entry : replacementEntries(table).sorted(History.OLDEST_FIRST).toList()) {
      List<String> from = names(entry.getFromList());
      List<String> to = names(entry.getToList());
      entries.put(
          entry.getId(), new Entry(entry.getState().name(), entry.getTimestampMs(), from, to));
    }
    return new Lineage(table.nameWithType(), entries);
  }

  /** Pinot's keys, whose values are all text. */
  static ObjectNode metadata(Context ctx, TableSnapshot table, SegmentRecord segment) {
    ObjectNode shown = JsonNodeFactory.instance.objectNode();
    TimeColumn time = table.config().segmentSchema().time();
    if (time != null && segment.hasStartMs()) {
      shown.put("segment.start.time", Long.toString(segment.getStartMs()));
      shown.put("segment.end.time", Long.toString(segment.getEndMs()));
      shown.put("segment.time.unit", "MILLISECONDS");
      shown.put("segment.start.time.raw", time.format().toText(segment.getStartMs()));
      shown.put("segment.end.time.raw", time.format().toText(segment.getEndMs()));
    }
    shown.put("segment.total.docs", Long.toString(segment.getRows()));
    shown.put("segment.size.in.bytes", Long.toString(segment.getBytes()));
    shown.put("segment.creation.time", Long.toString(segment.getCreationMs()));
    shown.put("segment.push.time", Long.toString(segment.getPushMs()));
    shown.put("segment.index.version", "parquet");
    shown.put("segment.crc", crc(segment));
    shown.put("segment.data.crc", crc(segment));
    shown.put(
        "segment.download.url",
        folderUrl(ctx, table) + UrlEscapers.urlPathSegmentEscaper().escape(segment.getName()));
    ObjectNode custom = shown.objectNode();
    new TreeMap<>(segment.getCustomMap()).forEach(custom::put);
    return shown.put("custom.map", custom.toString());
  }

  static String crc(SegmentRecord segment) {
    return Integer.toUnsignedString(segment.getCrc());
  }

  private static Stream<LineageEntry> replacementEntries(TableSnapshot table) {
    return table.lineage().stream().filter(e -> e.getCause() == LineageEntry.Cause.REPLACE);
  }

  private static List<String> names(List<SegmentRef> segments) {
    return segments.stream().map(SegmentRef::getName).toList();
  }

  /** Built on the address by which the caller reached the controller. */
  private static String folderUrl(Context ctx, TableSnapshot table) {
    return ctx.scheme() + "://" + ctx.host() + "/segments/" + table.name() + "/";
  }
}
