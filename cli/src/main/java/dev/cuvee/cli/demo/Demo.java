package dev.cuvee.cli.demo;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.client.TableSize;
import dev.cuvee.cli.demo.SampleTraffic.Totals;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;

/** The demo's steps. It fails unless the totals of the generated rows hold throughout. */
final class Demo {
  private static final Instant START = Instant.parse("2024-05-06T00:00:00Z");
  private static final Duration HOUR = Duration.ofHours(1);
  private static final int HOURS = 7 * 24;
  private static final int ROWS_PER_HOUR = 2_000;

  private record Measures(long segments, long rows, long bytes, Totals totals) {}

  private final SampleTraffic traffic = new SampleTraffic();
  private final ControllerClient rest;
  private final TrafficTable table;
  private final PrintWriter out;

  Demo(ControllerClient rest, PrintWriter out) {
    this.rest = rest;
    this.out = out;
    table = new TrafficTable(rest);
  }

  void run() throws Exception {
    out.println("Loading a week of web requests, as one segment for each hour");
    load();
    Measures before = measure();
    out.println("Merging by day, and rolling up to one row per hour, page, country and device");
    Duration merging = table.merge();
    out.println("Running retention, which removes the replaced segments");
    cleanUp();
    Measures after = measure();

    print(before, after);
    if (!before.totals().equals(traffic.totals()) || !after.totals().equals(traffic.totals())) {
      throw new IllegalStateException("the totals are not those of the input: " + traffic.totals());
    }
    out.printf(
        Locale.ROOT,
        "%nThe totals are those of the input. The merge took %,d ms, from scheduling to its end.%n",
        merging.toMillis());
  }

  private void load() throws IOException {
    table.create(Map.of());
    for (int hour = 0; hour < HOURS; hour++) {
      table.load(traffic.csv(START.plus(HOUR.multipliedBy(hour)), HOUR, ROWS_PER_HOUR));
    }
  }

  private void cleanUp() throws Exception {
    rest.get("/periodictask/run?taskname=RetentionManager");
    long live = TableSize.of(rest, "traffic").segments();
    TrafficTable.await(
        "retention", () -> rest.get("/segments/traffic").at("/0/OFFLINE").size() == live);
  }

  private Measures measure() throws IOException {
    String sql = "select count(*), sum(bytesSent), max(tookMs) from traffic";
    JsonNode answer = rest.post("/sql", JsonNodeFactory.instance.objectNode().put("sql", sql));
    JsonNode row = answer.at("/resultTable/rows/0");
    if (row.isMissingNode()) {
      throw new IllegalStateException(answer.at("/exceptions/0/message").asText());
    }
    TableSize size = TableSize.of(rest, "traffic");
    return new Measures(
        size.segments(),
        size.rows(),
        size.bytes(),
        new Totals(row.get(0).asLong(), row.get(1).asLong(), row.get(2).asLong()));
  }

  private void print(Measures before, Measures after) {
    out.printf("%n%-16s%16s%16s%n", "", "before", "after");
    print("segments", before.segments(), after.segments());
    print("stored rows", before.rows(), after.rows());
    print("bytes", before.bytes(), after.bytes());
    print("count(*)", before.totals().requests(), after.totals().requests());
    print("sum(bytesSent)", before.totals().bytesSent(), after.totals().bytesSent());
    print("max(tookMs)", before.totals().slowestMs(), after.totals().slowestMs());
  }

  private void print(String measure, long before, long after) {
    out.printf(Locale.ROOT, "%-16s%,16d%,16d%n", measure, before, after);
  }
}
