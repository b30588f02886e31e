package dev.cuvee.broker.snapshot;

import dev.cuvee.broker.sql.SegmentRanges;
import dev.cuvee.broker.view.TableTime;
import dev.cuvee.broker.view.TableView;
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
 * @param kept null unless the table keeps answers
 */
public record Snapshot(
    String table,
    String tag,
    String directory,
    List<TableView.Column> columns,
    @Nullable TableTime time,
    List<SegmentRecord> segments,
    @Nullable KeptTable kept) {

  /** The view of these segments' files, which come in the same order. */
  public TableView view(String name, List<TableView.SegmentFile> files, boolean alignsTimeBounds) {
    return kept == null
        ? new TableView(name, columns, time, files)
        : new TableView(
            name, columns, time, files, kept.helpers(), kept.rollups(segments, alignsTimeBounds));
  }

  /** The same table, in which a query may skip segments by what their loaded rows held. */
  public Snapshot forPruning() {
    return kept == null ? this : with(segments.stream().map(kept::forPruning).toList());
  }

  private Snapshot with(List<SegmentRecord> others) {
    return new Snapshot(table, tag, directory, columns, time, others, kept);
  }

  /** The same table, without the segments at the given positions. */
  public Snapshot without(Set<Integer> positions) {
    return with(
        IntStream.range(0, segments.size())
            .filter(at -> !positions.contains(at))
            .mapToObj(segments::get)
            .toList());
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
