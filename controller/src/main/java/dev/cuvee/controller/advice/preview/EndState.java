package dev.cuvee.controller.advice.preview;

import dev.cuvee.controller.advice.preview.Merge.Piece;
import dev.cuvee.controller.advice.preview.Outcome.Output;
import dev.cuvee.controller.advice.preview.Preview.Bucket;
import dev.cuvee.controller.advice.preview.Preview.Figures;
import dev.cuvee.controller.state.catalog.TableMetrics;
import dev.cuvee.controller.state.segments.SegmentRecords;
import dev.cuvee.controller.state.segments.StoredFile;
import dev.cuvee.format.merge.SegmentMetrics;
import dev.cuvee.format.segment.Folding;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.segment.Partitioning;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.time.TimeRange;
import dev.cuvee.proto.SegmentRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** The pieces that no later merge has taken, which are what the task leaves. */
final class EndState {
  private record Place(String level, long startMs, long endMs) {
    static final Comparator<Place> ORDER =
        Comparator.comparingLong(Place::startMs)
            .thenComparingLong(Place::endMs)
            .thenComparing(Place::level);

    /** Without buckets, the rows' own times stand for one. */
    static Place of(Merge merge, Cell cell, TimeRange time) {
      return merge.spec().layout().bucket() == null
          ? new Place(merge.level(), time.startMs(), time.endMs() + 1)
          : new Place(merge.level(), cell.startMs(), cell.endMs());
    }
  }

  private record Change(Volume before, Volume after, boolean exact) {
    Change plus(Change other) {
      return new Change(before.plus(other.before), after.plus(other.after), exact && other.exact);
    }

    Figures figures() {
      return new Figures(
          before.segments(),
          before.rows(),
          before.bytes(),
          after.segments(),
          after.rows(),
          after.bytes(),
          exact);
    }
  }

  private record Entry(Place place, Change change) {}

  private final Instant madeAt;
  private final Map<String, Piece> pieces = new HashMap<>();
  private final Map<String, Entry> entries = new HashMap<>();
  private int made;

  EndState(Instant madeAt) {
    this.madeAt = madeAt;
  }

  /** By the names that stand for their files. */
  Map<String, Piece> pieces() {
    return pieces;
  }

  /** How many outputs there have been, at any level. */
  int made() {
    return made;
  }

  /** Puts a merge's outputs in the place of its inputs, and returns them as a commit finds them. */
  List<SegmentRecord> apply(Outcome outcome) {
    Merge merge = outcome.merge();
    for (SegmentRecord input : merge.plan().inputs()) {
      pieces.remove(input.getFile());
      entries.remove(input.getFile());
    }
    if (outcome.leavesInputs()) {
      return merge.plan().inputs().stream().map(input -> copy(outcome, input)).toList();
    }
    if (outcome.outputs().isEmpty()) {
      entries.put(
          nextName(),
          new Entry(new Place(merge.level(), 0, 0), new Change(merge.origin(), Volume.NONE, true)));
    }
    List<SegmentRecord> records = new ArrayList<>();
    outcome.outputs().forEach(output -> records.addAll(write(outcome, output)));
    return records;
  }

  private List<SegmentRecord> write(Outcome outcome, Output output) {
    Merge merge = outcome.merge();
    Place place = Place.of(merge, output.cell(), output.time());
    long[] rows = outcome.segmentRows(output);
    if (rows.length == 0) {
      entries.put(
          nextName(), new Entry(place, new Change(output.origin(), Volume.NONE, outcome.exact())));
    }
    double[] weights = Arrays.stream(rows).asDoubleStream().toArray();
    long[] originRows = Volume.apportion(output.origin().rows(), weights);
    long[] originBytes = Volume.apportion(output.origin().bytes(), weights);
    Map<String, Integer> partitions = new HashMap<>();
    for (Partitioning by : merge.spec().layout().partitions()) {
      partitions.put(by.key(), output.cell().partitions().get(partitions.size()));
    }
    Folding folding =
        SegmentMetrics.afterMerge(
            merge.spec(), merge.plan().inputs().stream().map(TableMetrics::recordedBy).toList());
    List<SegmentRecord> records = new ArrayList<>();
    for (int i = 0; i < rows.length; i++) {
      SegmentSummary summary =
          new SegmentSummary(new Ledger(rows[i], Map.of()), output.time(), partitions, folding);
      SegmentRecord record = record(summary, outcome.sizing().bytes(rows[i]), 0);
      Volume origin =
          new Volume(i == 0 ? output.origin().segments() : 0, originRows[i], originBytes[i]);
      add(record, place, new Piece(merge, output.cell(), rows.length, origin, outcome.exact()));
      records.add(record);
    }
    return records;
  }

  private SegmentRecord copy(Outcome outcome, SegmentRecord input) {
    Merge merge = outcome.merge();
    SegmentRecord copy = record(SegmentRecords.summary(input), input.getBytes(), input.getCrc());
    Cell cell = Cell.at(merge.spec(), input.getStartMs(), List.of());
    Place place = Place.of(merge, cell, new TimeRange(input.getStartMs(), input.getEndMs()));
    add(copy, place, new Piece(merge, cell, 1, merge.originOf(input), outcome.exact()));
    return copy;
  }

  private SegmentRecord record(SegmentSummary summary, long bytes, int crc) {
    String name = nextName();
    return SegmentRecords.describe(name, new StoredFile(name, bytes, crc), summary, madeAt)
        .setPushMs(madeAt.toEpochMilli())
        .build();
  }

  /** No real segment or file has a slash in its name. */
  private String nextName() {
    return "preview/" + made++;
  }

  private void add(SegmentRecord record, Place place, Piece piece) {
    pieces.put(record.getFile(), piece);
    entries.put(
        record.getFile(),
        new Entry(place, new Change(piece.origin(), Volume.of(record), piece.exact())));
  }

  /** Figures of a task that has more to do are not exact. */
  Figures total(boolean finished) {
    Change none = new Change(Volume.NONE, Volume.NONE, finished);
    return entries.values().stream().map(Entry::change).reduce(none, Change::plus).figures();
  }

  /** In the order of time. */
  List<Bucket> buckets() {
    SortedMap<Place, Change> byPlace = new TreeMap<>(Place.ORDER);
    entries.values().forEach(entry -> byPlace.merge(entry.place(), entry.change(), Change::plus));
    List<Bucket> buckets = new ArrayList<>();
    byPlace.forEach(
        (place, change) ->
            buckets.add(
                new Bucket(place.level(), place.startMs(), place.endMs(), change.figures())));
    return buckets;
  }
}
