package dev.cuvee.it;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.cuvee.cli.client.ControllerClient;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/**
 * Loads rows numbered from 0, runs retention and checks reads, each in a thread of its own, while
 * the table's schedule merges. A call that fails is tried again; a wrong answer fails the test.
 */
final class Workload implements AutoCloseable {
  private static final int FILE_ROWS = 200;
  private static final int FILES_PER_DAY = 48;
  private static final Instant START = Instant.parse("2024-01-01T00:00:00Z");
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String TABLE =
      """
      {"tableName": "events",
       "schema": {"schemaName": "events",
         "dimensionFieldSpecs": [{"name": "id", "dataType": "LONG"}],
         "metricFieldSpecs": [{"name": "copies", "dataType": "LONG"}],
         "dateTimeFieldSpecs": [{"name": "ts", "dataType": "LONG", "format": "1:MILLISECONDS:EPOCH"}]},
       "offline": {"tableName": "events", "tableType": "OFFLINE",
         "segmentsConfig": {"timeColumnName": "ts", "deletedSegmentsRetentionPeriod": "30s"},
         "task": {"taskTypeConfigsMap": {"MergeRollupTask": {"schedule": "*/2 * * ? * *",
           "first.bucketTimePeriod": "6h",
           "second.bucketTimePeriod": "1d", "second.mergeType": "rollup"}}}}}
      """;

  /** A rollup would fold a doubled row into one, but with two copies. */
  private static final String TOTALS =
      """
      select count(*), count(distinct id), coalesce(max(id) + 1, 0), coalesce(sum(copies), 0),
        count(*) filter (where $segmentName like 'merged_second_%') from events
      """;

  private interface Call {
    void make() throws IOException, InterruptedException;
  }

  private final ComposeCluster cluster;
  private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(3);
  private final AtomicLong sentRows = new AtomicLong();
  private final AtomicLong acknowledgedRows = new AtomicLong();
  private final AtomicLong mergedRows = new AtomicLong();
  private final AtomicInteger uploads = new AtomicInteger();
  private final AtomicInteger retentionRuns = new AtomicInteger();
  private final AtomicInteger reads = new AtomicInteger();
  private final AtomicInteger failedCalls = new AtomicInteger();
  private final List<Future<?>> loops;
  private volatile boolean loading = true;
  private volatile String lastFailure = "none";

  Workload(ComposeCluster cluster) throws IOException {
    this.cluster = cluster;
    new ControllerClient(cluster.leader().url()).post("/tableConfigs", JSON.readTree(TABLE));
    loops = List.of(repeat(this::load, 250), repeat(this::read, 100), repeat(this::retain, 3_000));
  }

  long sentRows() {
    return sentRows.get();
  }

  /** How many rows the last read found at the last level. It throws if any read was wrong. */
  long mergedRows() throws ExecutionException, InterruptedException {
    for (Future<?> loop : loops) {
      if (loop.isDone()) {
        loop.get();
      }
    }
    return mergedRows.get();
  }

  /** Begins no new file. One that awaits its acknowledgement is still repeated. */
  void stopLoading() {
    loading = false;
  }

  boolean isAllMerged() throws ExecutionException, InterruptedException {
    return mergedRows() == sentRows.get() && acknowledgedRows.get() == sentRows.get();
  }

  private void load() throws IOException, InterruptedException {
    long first = acknowledgedRows.get();
    if (!loading && first == sentRows.get()) {
      return;
    }
    long timeMs =
        START.toEpochMilli() + first / FILE_ROWS * Duration.ofDays(1).toMillis() / FILES_PER_DAY;
    String csv =
        LongStream.range(first, first + FILE_ROWS)
            .mapToObj(id -> id + ",1," + timeMs)
            .collect(joining("\n", "id,copies,ts\n", "\n"));
    sentRows.set(first + FILE_ROWS);
    Http.post(
        inTurn(uploads) + "/ingestFromFile?tableNameWithType=events_OFFLINE", "text/csv", csv);
    acknowledgedRows.set(first + FILE_ROWS);
  }

  private void read() throws IOException, InterruptedException {
    long atLeast = acknowledgedRows.get();
    String broker = cluster.nodes("broker").get(0).url();
    JsonNode answer =
        JSON.readTree(Http.get(broker + "/query/sql?sql=" + ControllerClient.encode(TOTALS)));
    JsonNode row = answer.at("/resultTable/rows/0");
    if (row.isMissingNode()) {
      throw new IOException(answer.path("exceptions").toString());
    }
    long rows = row.get(0).asLong();
    assertThat(rows).as("the rows in %s", row).isBetween(atLeast, sentRows.get());
    assertThat(rows % FILE_ROWS).as("rows of a partial file in %s", row).isZero();
    assertThat(row.valueStream().limit(4).map(JsonNode::asLong))
        .as("rows, distinct ids, the next id and copies")
        .containsOnly(rows);
    mergedRows.set(row.get(4).asLong());
    reads.incrementAndGet();
  }

  private void retain() throws IOException, InterruptedException {
    Http.get(inTurn(retentionRuns) + "/periodictask/run?taskname=RetentionManager");
  }

  /** The controllers take turns. A killed or cut-off one has no published port. */
  private String inTurn(AtomicInteger turn) throws IOException {
    try {
      return cluster.nodes("controller").get(turn.getAndIncrement() % 2).url();
    } catch (IllegalArgumentException unpublished) {
      throw new IOException(unpublished);
    }
  }

  private Future<?> repeat(Call call, long pauseMs) {
    Runnable attempt =
        () -> {
          try {
            call.make();
          } catch (IOException e) {
            failedCalls.incrementAndGet();
            lastFailure = e.toString();
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          }
        };
    return threads.scheduleWithFixedDelay(attempt, 0, pauseMs, MILLISECONDS);
  }

  @Override
  public String toString() {
    return "%s rows acknowledged, %s merged, %s reads checked, %s calls failed (the last: %s)"
        .formatted(acknowledgedRows, mergedRows, reads, failedCalls, lastFailure);
  }

  @Override
  public void close() throws InterruptedException {
    threads.shutdownNow();
    assertThat(threads.awaitTermination(1, MINUTES)).isTrue();
  }
}
