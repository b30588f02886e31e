import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;

/**
 * Writes a year of request logs that ends yesterday, as one CSV file for each day. Only the dates
 * differ between runs. Run it as {@code java Generate.java FOLDER}.
 */
public class Generate {
  static final int DAYS = 365;
  static final int ROWS_PER_DAY = 5_000;
  static final int MS_PER_ROW = 86_400_000 / ROWS_PER_DAY;
  static final int REQUESTS_PER_VISIT = 40;
  static final List<String> SERVICES = List.of("api", "search", "web");
  static final Random RANDOM = new Random(1);

  public static void main(String[] arguments) throws IOException {
    Path folder = Files.createDirectories(Path.of(arguments.length > 0 ? arguments[0] : "logs"));
    LocalDate first = LocalDate.now(ZoneOffset.UTC).minusDays(DAYS);
    for (int day = 0; day < DAYS; day++) {
      LocalDate date = first.plusDays(day);
      Instant midnight = date.atStartOfDay(ZoneOffset.UTC).toInstant();
      StringBuilder csv = new StringBuilder("ts,service,status,user_id,latency_ms,queue_depth\n");
      int user = 0;
      for (int row = 0; row < ROWS_PER_DAY; row++) {
        if (row % REQUESTS_PER_VISIT == 0) {
          user = 50 * day + RANDOM.nextInt(5_000);
        }
        csv.append(request(midnight.plusMillis(row * MS_PER_ROW + RANDOM.nextInt(MS_PER_ROW)), user));
      }
      Files.writeString(folder.resolve(date + ".csv"), csv);
    }
    System.out.println("Wrote " + DAYS * ROWS_PER_DAY + " requests to " + folder);
  }

  /** Each service is slower than the one before it. */
  static String request(Instant time, int user) {
    int service = RANDOM.nextInt(SERVICES.size());
    int luck = RANDOM.nextInt(100);
    int status = luck < 2 ? 500 : luck < 5 ? 404 : 200;
    long latencyMs = 1 + (long) StrictMath.exp(3.5 + 0.5 * service + 0.8 * RANDOM.nextGaussian());
    int queueDepth = RANDOM.nextInt(20);
    return time + "," + SERVICES.get(service) + "," + status + "," + user + "," + latencyMs + ","
        + queueDepth + "\n";
  }
}
