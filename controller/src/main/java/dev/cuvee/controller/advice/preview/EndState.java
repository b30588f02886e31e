package dev.cuvee.controller.advice.preview;

import static java.util.Objects.requireNonNull;

import dev.cuvee.controller.advice.preview.ByteEstimator.SegmentSize;
import dev.cuvee.controller.advice.preview.MergeResult.Output;
import dev.cuvee.controller.advice.preview.PlannedMerge.Predicted;
import dev.cuvee.controller.advice.preview.Preview.Bucket;
import dev.cuvee.controller.advice.preview.Preview.Figures;
import dev.cuvee.controller.state.catalog.TableMetrics;
import dev.cuvee.controller.state.segments.SegmentRecords;
import dev.cuvee.controller.state.segments.StoredFile;
import dev.cuvee.engine.count.Cell;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the task leaves: the predicted segments that no later merge has taken. */
final class EndState {
  /** A bucket of one level. */
  private record Place(String level, long startMs, long endMs) {
    static final Comparator<Place> ORDER =
        Comparator.comparingLong(Place::startMs)
            .thenComparingLong(Place::endMs)
            .thenComparing(Place::level);

    /** If the merge has no buckets, the time range of the rows takes their place. */
    static Place of(PlannedMerge merge, Cell cell, TimeRange time) {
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

  /**
   * A predicted segment, or the inputs of a cell that leaves no rows.
   *
   * @param writtenBy null unless a merge writes a new file, whose size is to be estimated
   */
  private record Entry(Place place, Change change, @Nullable MergeResult writtenBy) {}

  private final Instant madeAt;
  private final Map<String, Predicted> predicted = new HashMap<>();
  private final Map<String, Entry> entries = new LinkedHashMap<>();
  private int outputCount;

  EndState(Instant madeAt) {
    this.madeAt = madeAt;
  }

  /** By the made-up names of their files. */
  Map<String, Predicted> predicted() {
    return predicted;
  }

  /** How many outputs there have been, at any level. */
  int outputCount() {
    return outputCount;
  }

  /** Puts a merge's outputs in the place of its inputs, and returns them as a commit finds them. */
  List<SegmentRecord> apply(MergeResult result) {
    PlannedMerge merge = result.merge();
    for (SegmentRecord input : merge.plan().inputs()) {
      predicted.remove(input.getFile());
      entries.remove(input.getFile());
    }
    if (result.leavesInputs()) {
      return merge.plan().inputs().stream().map(input -> copy(result, input)).toList();
    }
    if (result.outputs().isEmpty()) {
      entries.put(
          nextName(),
          new Entry(
              new Place(merge.level(), 0, 0), new Change(merge.origin(), Volume.NONE, true), null));
    }
    List<SegmentRecord> records = new ArrayList<>();
    result.outputs().forEach(output -> records.addAll(write(result, output)));
    return records;
  }

  private List<SegmentRecord> write(MergeResult result, Output output) {
    PlannedMerge merge = result.merge();
    Place place = Place.of(merge, output.cell(), output.time());
    long[] rows = result.segmentRows(output);
    if (rows.length == 0) {
      entries.put(
          nextName(),
          new Entry(place, new Change(output.origin(), Volume.NONE, result.exact()), null));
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
          new SegmentSummary(
              new Ledger(rows[i], Map.of()), output.time(), partitions, folding, false);
      SegmentRecord record = record(summary, SegmentSize.like(merge.input()).bytes(rows[i]), 0);
      Volume origin =
          new Volume(i == 0 ? output.origin().segments() : 0, originRows[i], originBytes[i]);
      add(record, place, new Predicted(merge, output.cell(), origin, result.exact()), result);
      records.add(record);
    }
    return records;
  }

  private SegmentRecord copy(MergeResult result, SegmentRecord input) {
    PlannedMerge merge = result.merge();
    SegmentRecord copy = record(SegmentRecords.summary(input), input.getBytes(), input.getCrc());
    Cell cell = Cell.at(merge.spec().layout(), input.getStartMs(), List.of());
    Place place = Place.of(merge, cell, new TimeRange(input.getStartMs(), input.getEndMs()));
    add(copy, place, new Predicted(merge, cell, merge.originOf(input), result.exact()), null);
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
    return "preview/" + outputCount++;
  }

  private void add(
      SegmentRecord record, Place place, Predicted segment, @Nullable MergeResult writtenBy) {
    predicted.put(record.getFile(), segment);
    entries.put(
        record.getFile(),
        new Entry(
            place, new Change(segment.origin(), Volume.of(record), segment.exact()), writtenBy));
  }

  /** Until this is called, a predicted segment's rows are as large as those of its inputs. */
  void estimateBytes(ByteEstimator estimator) {
    Map<PlannedMerge, MergeResult> results = new LinkedHashMap<>();
    entries.values().stream()
        .flatMap(entry -> Stream.ofNullable(entry.writtenBy))
        .forEach(result -> results.put(result.merge(), result));
    Map<PlannedMerge, SegmentSize> sizes = estimator.estimate(List.copyOf(results.values()));
    entries.replaceAll(
        (file, entry) -> {
          if (entry.writtenBy == null) {
            return entry;
          }
          Change change = entry.change;
          long rows = change.after.rows();
          Volume sized =
              new Volume(1, rows, requireNonNull(sizes.get(entry.writtenBy.merge())).bytes(rows));
          return new Entry(
              entry.place, new Change(change.before, sized, change.exact), entry.writtenBy);
        });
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
