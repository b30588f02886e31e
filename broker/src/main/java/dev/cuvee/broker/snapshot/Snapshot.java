package dev.cuvee.broker.snapshot;

import dev.cuvee.broker.sql.SegmentRanges;
import dev.cuvee.broker.sql.TableView;
import dev.cuvee.proto.ColumnBounds;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table's columns and live segments at one version.
 *
 * @param tag names this version to the controller
 * @param directory where the controller keeps the files on its own disk; empty if it does not
 */
public record Snapshot(
    String table,
    String tag,
    String directory,
    List<TableView.Column> columns,
    TableView.@Nullable Time time,
    List<SegmentRecord> segments) {

  /** The same table, without the segments at the given positions. */
  public Snapshot without(Set<Integer> positions) {
    List<SegmentRecord> kept =
        IntStream.range(0, segments.size())
            .filter(at -> !positions.contains(at))
            .mapToObj(segments::get)
            .toList();
    return new Snapshot(table, tag, directory, columns, time, kept);
  }

  /** What the catalog knows of a column's values. Empty if that is nothing. */
  public Optional<SegmentRanges> bounds(String spelling, TableView.Column column) {
    if (segments.stream().noneMatch(segment -> segment.containsBounds(column.stored()))) {
      return Optional.empty();
    }
    List<String> ranges = new ArrayList<>();
    for (SegmentRecord segment : segments) {
      ColumnBounds known =
          segment.getBoundsOrDefault(column.stored(), ColumnBounds.getDefaultInstance());
      ranges.add(text(known.getMin(), column));
      ranges.add(text(known.getMax(), column));
    }
    return Optional.of(new SegmentRanges(spelling, column.name(), column.type(), ranges));
  }

  /** A line break parts the bounds, so one that holds it goes as unknown. */
  private static String text(String bound, TableView.Column column) {
    if (bound.isEmpty() || bound.contains("\n")) {
      return "";
    }
    return column.type().equals("TIMESTAMPTZ")
        ? Instant.ofEpochMilli(Long.parseLong(bound)).toString()
        : bound;
  }
}
