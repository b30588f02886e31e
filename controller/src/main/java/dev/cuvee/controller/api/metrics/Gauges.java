package dev.cuvee.controller.api.metrics;

import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.ArrayList;
import java.util.List;

/** The gauges of one scrape. Nothing outlives it, so no series can go stale. */
final class Gauges {
  /** The series that share a name. */
  interface Family {
    /** Takes each label's name, and then its value. */
    void set(long value, String... labels);
  }

  private final List<GaugeSnapshot.Builder> families = new ArrayList<>();

  Family add(String name, String help) {
    GaugeSnapshot.Builder family = GaugeSnapshot.builder().name(name).help(help);
    families.add(family);
    return (value, labels) ->
        family.dataPoint(
            GaugeDataPointSnapshot.builder()
                .value((double) value)
                .labels(Labels.of(labels))
                .build());
  }

  MetricSnapshots build() {
    return new MetricSnapshots(
        families.stream().<MetricSnapshot>map(GaugeSnapshot.Builder::build).toList());
  }
}
