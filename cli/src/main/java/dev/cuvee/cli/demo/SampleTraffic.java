package dev.cuvee.cli.demo;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;

/** Web requests, as CSV files of an hour or less. It adds up what it hands out. */
final class SampleTraffic {
  private static final List<String> PAGES = List.of("/", "/docs", "/blog", "/pricing", "/search");
  private static final List<String> COUNTRIES = List.of("BR", "DE", "FR", "IN", "JP", "NG", "US");
  private static final List<String> DEVICES = List.of("desktop", "phone", "tablet");

  private final SplittableRandom random = new SplittableRandom(1);
  private Totals totals = new Totals(0, 0, 0);

  /** What no merge may change. */
  record Totals(long requests, long bytesSent, long slowestMs) {}

  String csv(Instant start, Duration length, int rows) {
    StringBuilder csv = new StringBuilder("servedAt,page,country,device,bytesSent,tookMs\n");
    for (int row = 0; row < rows; row++) {
      long bytesSent = random.nextLong(500, 200_000);
      long tookMs = 5 + (long) (80 * random.nextExponential());
      csv.append(start.toEpochMilli() + row * length.toMillis() / rows)
          .append(',')
          .append(String.join(",", pick(PAGES), pick(COUNTRIES), pick(DEVICES)))
          .append(',')
          .append(bytesSent)
          .append(',')
          .append(tookMs)
          .append('\n');
      totals =
          new Totals(
              totals.requests() + 1,
              totals.bytesSent() + bytesSent,
              Math.max(totals.slowestMs(), tookMs));
    }
    return csv.toString();
  }

  Totals totals() {
    return totals;
  }

  private String pick(List<String> values) {
    return values.get(random.nextInt(values.size()));
  }
}
