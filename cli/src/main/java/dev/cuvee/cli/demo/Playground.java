package dev.cuvee.cli.demo;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.MoreExecutors;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.cli.server.Lifetime;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;

/** The demo that stays up: a week that ends now, merged in part, and files that keep coming. */
final class Playground {
  private static final Duration HOUR = Duration.ofHours(1);
  private static final Duration HISTORY = Duration.ofDays(7);
  private static final Duration LEFT_TO_MERGE = Duration.ofDays(2);
  private static final long TRICKLE_SECONDS = 10;
  private static final int LATE_HOURS = 24;
  private static final int LATE_ROWS = 150;
  private static final int ROWS_PER_HOUR = 2_000;

  private final SampleTraffic traffic = new SampleTraffic();
  private final SplittableRandom random = new SplittableRandom(1);
  private final String url;
  private final TrafficTable table;
  private final PrintWriter out;

  Playground(String url, PrintWriter out) {
    this.url = url;
    this.out = out;
    table = new TrafficTable(new ControllerClient(url));
  }

  /** The files keep coming until the lifetime ends. */
  void start(Lifetime lifetime) throws Exception {
    out.println("Loading the last week of web requests, and merging its first days");
    Instant now = Instant.now().truncatedTo(ChronoUnit.HOURS);
    Instant merged = now.minus(LEFT_TO_MERGE).truncatedTo(ChronoUnit.HALF_DAYS);
    table.create(levels("4d"));
    loadHours(now.minus(HISTORY).truncatedTo(ChronoUnit.DAYS), merged);
    table.merge();
    // A shorter buffer leaves work at both levels.
    table.reconfigure(levels("2d"));
    loadHours(merged, now);
    ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    AutoCloseable stop =
        () -> MoreExecutors.shutdownAndAwaitTermination(timer, TRICKLE_SECONDS, SECONDS);
    lifetime.add(stop);
    var unused =
        timer.scheduleWithFixedDelay(this::loadLateFile, TRICKLE_SECONDS, TRICKLE_SECONDS, SECONDS);
    out.printf(
        """

        The last two days are still small segments, and a late file arrives every %d s.
        Open the table traffic, press Preview and then Merge now, and watch. Undo takes it back.
        Commands reach this cluster with --controller %s. Ctrl-C stops it and deletes its data.

        The console is ready at %2$s/
        """,
        TRICKLE_SECONDS, url);
  }

  private static Map<String, String> levels(String dailyBuffer) {
    return Map.of(
        "6hours.mergeType", "concat",
        "6hours.bucketTimePeriod", "6h",
        "6hours.bufferTimePeriod", "6h",
        "1day.maxNumRecordsPerSegment", "20000",
        "1day.bufferTimePeriod", dailyBuffer);
  }

  private void loadHours(Instant from, Instant to) throws IOException {
    for (Instant hour = from; hour.isBefore(to); hour = hour.plus(HOUR)) {
      double daylight = -Math.cos(2 * Math.PI * hour.atOffset(ZoneOffset.UTC).getHour() / 24);
      double busy = 1 + 0.6 * daylight + random.nextDouble(-0.2, 0.2);
      table.load(traffic.csv(hour, HOUR, (int) (ROWS_PER_HOUR * busy)));
    }
  }

  private void loadLateFile() {
    Instant hour = Instant.now().truncatedTo(ChronoUnit.HOURS);
    Instant late = hour.minus(HOUR.multipliedBy(random.nextInt(1, LATE_HOURS + 1)));
    try {
      table.load(traffic.csv(late, HOUR, LATE_ROWS));
    } catch (IOException e) {
      out.println("A late file was refused: " + e.getMessage());
    }
  }
}
