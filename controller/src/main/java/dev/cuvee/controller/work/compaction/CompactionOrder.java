package dev.cuvee.controller.work.compaction;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import dev.cuvee.controller.queue.tasks.TaskOrder;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.table.JsonSection;
import dev.cuvee.format.table.TableNames;
import dev.cuvee.format.text.Settings;
import dev.cuvee.format.time.Interval;
import dev.cuvee.format.time.TimeGrain;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A submitted {@code compact} task.
 *
 * @param named the interval, or null if the task lists segments instead
 */
public record CompactionOrder(
    String id,
    String dataSource,
    CompactionSpec spec,
    @Nullable Interval named,
    Set<String> segments,
    boolean allowNonAligned,
    boolean dropExisting,
    String json) {

  // The keys of the stored task's configs.
  static final String ID = "id";
  static final String DATA_SOURCE = "dataSource";
  public static final String SPEC = "spec";
  static final String FINGERPRINT = "fingerprint";
  static final String START = "startMs";
  static final String END = "endMs";

  private static final int MAX_ID_LENGTH = 255;

  /** For a task that has its id already, or will not be submitted. */
  public static CompactionOrder parse(String json) {
    return parse(json, Instant.EPOCH);
  }

  /** A task without an id gets one that shows the time. */
  static CompactionOrder parse(String json, Instant now) {
    JsonSection root = JsonSection.parse(json, "task");
    var unused = root.require("type", Settings.oneOf("compact"));
    String dataSource = root.require(DATA_SOURCE, TableNames::raw);
    String id = root.get(ID, CompactionOrder::checkId).orElseGet(() -> newId(dataSource, now));
    if (Stream.of("ioConfig", "interval", "segments").filter(root::has).count() != 1) {
      throw new InvalidInputException("Give exactly one of ioConfig, interval and segments");
    }
    JsonSection io = root.section("ioConfig");
    JsonSection input = root.has("ioConfig") ? io.section("inputSpec") : root;
    boolean byInterval =
        root.has("ioConfig")
            ? input.require("type", Settings.oneOf("interval", "segments")).equals("interval")
            : root.has("interval");
    List<String> segments = byInterval ? List.of() : input.texts("segments");
    if (!byInterval && segments.isEmpty()) {
      throw input.invalid("segments", "name at least one");
    }
    return new CompactionOrder(
        id,
        dataSource,
        CompactionSpec.parse(root, id.startsWith(Compactions.AUTOMATIC_ID_PREFIX)),
        byInterval ? input.require("interval", Interval::parse) : null,
        Set.copyOf(segments),
        io.flag("allowNonAlignedInterval", false),
        io.flag("dropExisting", false),
        root.node().put(ID, id).toString());
  }

  private static String checkId(String id) {
    if (id.length() > MAX_ID_LENGTH || !id.matches("[^./\\p{Cntrl}][^/\\p{Cntrl}]*")) {
      throw new InvalidInputException(
          "use up to %d characters, without a slash or a leading dot".formatted(MAX_ID_LENGTH));
    }
    return id;
  }

  private static String newId(String dataSource, Instant now) {
    int[] letters = ThreadLocalRandom.current().ints(8, 'a', 'z' + 1).toArray();
    return "compact_%s_%s_%s"
        .formatted(
            dataSource, new String(letters, 0, letters.length), now.truncatedTo(ChronoUnit.MILLIS));
  }

  /** The part of the queue's name for the task that follows its type. */
  static String queueName(String id) {
    String plain = id.substring(0, Math.min(id.length(), 160)).replaceAll("[^\\w.-]", "-");
    return plain.equals(id) ? id : plain + "_" + Hashing.murmur3_128().hashString(id, UTF_8);
  }

  /** Stores the interval with the task, since its first subtask may replace the listed segments. */
  public TaskOrder toTaskOrder(@Nullable Interval interval) {
    Map<String, String> configs =
        new HashMap<>(
            Map.of(ID, id, DATA_SOURCE, dataSource, SPEC, json, FINGERPRINT, spec.fingerprint()));
    if (interval != null) {
      configs.put(START, Long.toString(interval.startMs()));
      configs.put(END, Long.toString(interval.endMs()));
    }
    return TaskOrder.adHoc(Compactions.TASK_TYPE, dataSource, queueName(id), configs);
  }

  static Optional<Interval> storedInterval(Map<String, String> configs) {
    return Optional.ofNullable(configs.get(START))
        .map(start -> new Interval(Long.parseLong(start), Long.parseLong(configs.get(END))));
  }

  /** The named interval, or else the span of those listed segments that the table has. */
  @Nullable Interval intervalIn(TableSnapshot table) {
    return named != null
        ? named
        : segments.stream()
            .flatMap(
                name -> table.liveSegmentNamed(name).filter(SegmentRecord::hasStartMs).stream())
            .map(Chunk::homeOf)
            .reduce(Interval::span)
            .orElse(null);
  }

  /** Throws {@link InvalidInputException} if the table's segments make the task fail. */
  void checkSegments(TableSnapshot table) {
    for (String name : new TreeSet<>(segments)) {
      if (table.liveSegmentNamed(name).filter(SegmentRecord::hasStartMs).isEmpty()) {
        throw new InvalidInputException(
            "Table %s has no live segment %s with rows".formatted(dataSource, name));
      }
    }
    Interval interval = requireNonNull(intervalIn(table));
    List<SegmentRecord> within = touching(table, interval);
    if (within.isEmpty()) {
      throw new InvalidInputException(
          "No segments found for compaction: table %s has none in %s"
              .formatted(dataSource, interval));
    }
    for (SegmentRecord segment : within) {
      if (named == null && !segments.contains(segment.getName())) {
        throw new InvalidInputException(
            "The listed segments are not all those of their interval %s: %s is missing"
                .formatted(interval, segment.getName()));
      }
    }
    TimeGrain grain = spec.segmentGranularity().map(Granularity::grain).orElse(null);
    if (grain != null && !allowNonAligned && !Granularity.widen(grain, interval).equals(interval)) {
      throw new InvalidInputException(
          "The interval %s is not aligned with segmentGranularity %s; use %s, or set ioConfig.allowNonAlignedInterval"
              .formatted(interval, grain, Granularity.widen(grain, interval)));
    }
  }

  /** The live segments that may have a row in the interval. */
  static List<SegmentRecord> touching(TableSnapshot table, Interval interval) {
    return table.liveSegments().stream()
        .filter(segment -> segment.hasStartMs() && interval.overlaps(Chunk.rowsOf(segment)))
        .toList();
  }
}
