package dev.cuvee.controller.api.metrics;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import dev.cuvee.controller.api.attached.Attachments;
import dev.cuvee.controller.queue.tasks.TaskOrder;
import dev.cuvee.controller.queue.tasks.TaskPolicy;
import dev.cuvee.controller.queue.tasks.TaskQueue;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.TestCatalog;
import dev.cuvee.controller.tasktype.TaskTypes;
import dev.cuvee.controller.work.levels.MergeRollupGenerator;
import dev.cuvee.proto.SegmentRecord;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class CatalogGaugesTest {
  private static final int TABLES = Integer.getInteger("scrape.tables", 3);
  private static final int SEGMENTS_EACH = Integer.getInteger("scrape.segments", 144) / TABLES;
  private static final long HOUR_MS = 3_600_000;
  private static final String TYPE = "MergeRollupTask";

  private Instant now = Instant.parse("2030-01-01T00:00:00Z");
  private final InstantSource clock = () -> now;
  private final TaskTypes types = new TaskTypes(List.of(new MergeRollupGenerator()));
  private final Catalog catalog = TestCatalog.open(clock, types);
  private final TaskQueue queue =
      new TaskQueue(catalog, types, TaskPolicy.from(Map.of()), clock, clock);
  private final PrometheusMeterRegistry meters =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

  @Test
  void aScrapeWaitsForNoTransaction() {
    meters
        .getPrometheusRegistry()
        .register(
            new CatalogGauges(
                catalog, () -> true, queue.minions(), types, Attachments.NONE, clock));
    for (int table = 0; table < TABLES; table++) {
      addTable("t" + table);
    }
    timeScrapes("never scheduled");
    queue.beginTerm();
    queue.schedule(TaskOrder.manual(TYPE, Set.of(), ""));
    now = now.plusSeconds(90);
    timeScrapes("scheduled");

    String lane = "{tag=\"minion_untagged\",type=\"MergeRollupTask\"} ";
    int subtasks = catalog.state().tasks(TYPE).get(0).subtasks().size();
    synchronized (queue) {
      String scrape =
          catalog.compute(
              tx -> CompletableFuture.supplyAsync(meters::scrape).orTimeout(1, MINUTES).join());
      assertThat(scrape)
          .contains(
              "cuvee_merge_delay_buckets{level=\"day\",table=\"t0\"} " + (SEGMENTS_EACH + 23) / 24,
              "cuvee_queue_depth" + lane + (double) subtasks,
              "cuvee_queue_age_seconds" + lane + "90.0");
    }
  }

  /** The figures of docs/monitoring.md. */
  private void timeScrapes(String when) {
    for (int round = 0; round < Integer.getInteger("scrape.rounds", 0); round++) {
      Stopwatch watch = Stopwatch.createStarted();
      int length = meters.scrape().length();
      System.out.println("Scrape, " + when + ": " + watch + " for " + length + " characters");
    }
  }

  private void addTable(String name) {
    TestCatalog.addTable(
        catalog,
        """
        {"schemaName": "%s", "dateTimeFieldSpecs": [{"name": "ts", "dataType": "TIMESTAMP"}]}
        """
            .formatted(name),
        """
        {"tableName": "%s", "tableType": "OFFLINE", "segmentsConfig": {"timeColumnName": "ts"},
         "task": {"taskTypeConfigsMap": {"MergeRollupTask":
           {"day.bucketTimePeriod": "1d", "month.bucketTimePeriod": "30d"}}}}
        """
            .formatted(name));
    List<SegmentRecord> hourly =
        LongStream.range(0, SEGMENTS_EACH)
            .mapToObj(
                hour ->
                    SegmentRecord.newBuilder()
                        .setName("s" + hour)
                        .setFile("f" + hour)
                        .setRows(1)
                        .setStartMs(hour * HOUR_MS)
                        .setEndMs(hour * HOUR_MS)
                        .build())
            .toList();
    catalog.update(tx -> tx.swap(name, SegmentSwap.publish(List.of(), hourly)));
  }
}
