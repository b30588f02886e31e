package dev.cuvee.controller.work.autocompaction;

import static dev.cuvee.controller.work.compaction.Compactions.AUTOMATIC_ID_PREFIX;
import static java.time.temporal.ChronoUnit.MILLIS;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cuvee.controller.queue.tasks.TaskOrder;
import dev.cuvee.controller.work.compaction.CompactionOrder;
import dev.cuvee.controller.work.compaction.CompactionSpec;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.table.JsonSection;
import dev.cuvee.format.table.TableNames;
import dev.cuvee.format.text.Settings;
import dev.cuvee.format.time.Interval;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.joda.time.Period;
import org.joda.time.chrono.ISOChronology;

/**
 * One table's automatic compaction.
 *
 * @param skipOffset what is left alone, back from the end of the newest chunk
 * @param maxChunkBytes a larger chunk is left alone
 * @param json the user's document, with the defaults filled in
 */
public record AutoConfig(
    String table, CompactionSpec spec, Period skipOffset, long maxChunkBytes, String json) {
  private static final long DEFAULT_MAX_CHUNK_BYTES = 100_000_000_000_000L;
  private static final int DEFAULT_PRIORITY = 25;
  private static final String ISO_PERIOD =
      "P(?=.)(\\d{1,4}Y)?(\\d{1,6}M)?(\\d{1,6}W)?(\\d{1,7}D)?"
          + "(T(?=.)(\\d{1,9}H)?(\\d{1,9}M)?(\\d{1,9}(\\.\\d{1,3})?S)?)?";
  private static final List<String> SPEC_KEYS =
      List.of("granularitySpec", "dimensionsSpec", "metricsSpec", "transformSpec", "tuningConfig");

  public static AutoConfig parse(String json) {
    JsonSection root = JsonSection.parse(json, "compaction config");
    ObjectNode node = root.node();
    String table = root.require("dataSource", name -> TableNames.checked(TableNames.raw(name)));
    Period offset = root.get("skipOffsetFromLatest", AutoConfig::offset).orElse(Period.days(1));
    long maxBytes =
        root.get("inputSegmentSizeBytes", Settings::positiveLong).orElse(DEFAULT_MAX_CHUNK_BYTES);
    boolean dropExisting = root.section("ioConfig").flag("dropExisting", false);
    ObjectNode tuning = root.section("tuningConfig").node();
    if (node.hasNonNull("maxRowsPerSegment") && !tuning.hasNonNull("partitionsSpec")) {
      tuning.set("maxRowsPerSegment", node.get("maxRowsPerSegment"));
      node.set("tuningConfig", tuning);
    }
    if (node.hasNonNull("ioConfig")) {
      node.putObject("ioConfig").put("dropExisting", dropExisting);
    }
    if (!node.hasNonNull("taskPriority")) {
      node.put("taskPriority", DEFAULT_PRIORITY);
    }
    node.put("dataSource", table)
        .put("skipOffsetFromLatest", offset.toString())
        .put("inputSegmentSizeBytes", maxBytes);
    CompactionSpec spec = CompactionSpec.parse(root, /* automatic= */ true);
    return new AutoConfig(table, spec, offset, maxBytes, node.toString());
  }

  private static Period offset(String text) {
    String period = text.strip().toUpperCase(Locale.ROOT);
    if (!period.matches(ISO_PERIOD)) {
      throw new InvalidInputException(
          "'%s' is not an ISO 8601 period such as P1D, PT6H or PT0S".formatted(text));
    }
    return Period.parse(period);
  }

  /** A chunk that ends after this time is left alone. */
  long cutoffMs(long newestEndMs) {
    return ISOChronology.getInstanceUTC().add(skipOffset, newestEndMs, -1);
  }

  /** The compaction task for one chunk. The number tells its id from those of other tasks. */
  TaskOrder task(Interval chunk, long number, Instant now) {
    ObjectNode config = JsonSection.parse(json, "compaction config").node();
    ObjectNode task = config.deepCopy().retain(SPEC_KEYS);
    String id =
        "%s_compact_%s_%08x_%s"
            .formatted(AUTOMATIC_ID_PREFIX, table, number, now.truncatedTo(MILLIS));
    task.put("type", "compact").put("dataSource", table).put("id", id);
    if (config.get("taskContext") instanceof ObjectNode context) {
      task.set("context", context);
    }
    task.withObjectProperty("context").putIfAbsent("priority", config.get("taskPriority"));
    task.putObject("ioConfig")
        .put("type", "compact")
        .put("dropExisting", config.at("/ioConfig/dropExisting").asBoolean())
        .putObject("inputSpec")
        .put("type", "interval")
        .put("interval", chunk.toString());
    return CompactionOrder.parse(task.toString()).toTaskOrder(chunk);
  }
}
