package dev.cuvee.controller.work.load;

import dev.cuvee.controller.work.load.LoadDecision.Action;
import dev.cuvee.format.time.Interval;
import dev.cuvee.ingest.rows.Omissions;
import dev.cuvee.proto.SegmentRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The answer to an upload or a push. Pinot's has only the status.
 *
 * @param segments one for each file that had rows, in the order in which they were sent
 */
public record LoadReport(String status, List<Segment> segments) {
  public record Segment(
      String name, String outcome, long rows, long skippedRows, List<String> notes) {
    static List<Segment> ofEach(List<LoadDecision> decisions) {
      return decisions.stream().map(decision -> of(decision, new Omissions(0, List.of()))).toList();
    }

    static Segment of(LoadDecision decision, Omissions omissions) {
      List<String> notes = new ArrayList<>(omissions.notes());
      if (!decision.note().isEmpty()) {
        notes.add(decision.note());
      }
      return new Segment(
          decision.name(),
          word(decision.action()),
          decision.stored().segment().getRows(),
          omissions.skippedRows(),
          notes);
    }
  }

  static LoadReport ofFiles(String table, List<Segment> segments) {
    if (segments.isEmpty()) {
      return new LoadReport("The file has no rows; table " + table + " is unchanged", segments);
    }
    if (count(segments, Action.EXPIRED) == segments.size()) {
      return new LoadReport(
          "The file's rows have expired; table " + table + " is unchanged", segments);
    }
    String start =
        count(segments, Action.UNCHANGED) == segments.size()
            ? "File was already ingested"
            : "Successfully ingested file";
    return new LoadReport(
        "%s into table: %s as segment: %s".formatted(start, table, names(segments)), segments);
  }

  /** With the status that Pinot gives for uploaded segments. */
  public static LoadReport ofSegments(String table, List<Segment> segments) {
    return new LoadReport(
        "Successfully uploaded segment: %s of table: %s".formatted(names(segments), table),
        segments);
  }

  /** {@code unreadFiles} were known to be unchanged, so no segment was built from them. */
  static String counts(String table, List<Segment> segments, int unreadFiles) {
    String unusual =
        Stream.of(Action.STAGED, Action.EXPIRED)
            .filter(action -> count(segments, action) > 0)
            .map(action -> ", " + count(segments, action) + " " + word(action))
            .collect(Collectors.joining());
    return "Segments of table %s: %d added, %d replaced, %d unchanged%s"
        .formatted(
            table,
            count(segments, Action.ADDED),
            count(segments, Action.REPLACED),
            count(segments, Action.UNCHANGED) + unreadFiles,
            unusual);
  }

  static LoadReport ofSwap(
      String table, Interval range, List<SegmentRecord> swappedOut, List<Segment> segments) {
    return new LoadReport(
        "Replaced %s in table %s: %d rows went and %d came"
            .formatted(
                range,
                table,
                swappedOut.stream().mapToLong(SegmentRecord::getRows).sum(),
                segments.stream().mapToLong(Segment::rows).sum()),
        segments);
  }

  private static long count(List<Segment> segments, Action action) {
    return segments.stream().filter(segment -> segment.outcome().equals(word(action))).count();
  }

  private static String word(Action action) {
    return action.name().toLowerCase(Locale.ROOT);
  }

  private static String names(List<Segment> segments) {
    return segments.stream().map(Segment::name).collect(Collectors.joining(", "));
  }
}
