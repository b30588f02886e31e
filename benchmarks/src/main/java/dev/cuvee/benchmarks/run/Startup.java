package dev.cuvee.benchmarks.run;

import dev.cuvee.benchmarks.data.Folders;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How {@code cuvee start} comes up on an empty data folder, as medians.
 *
 * @param idleBytes its resident set a little later, where the system tells
 */
public record Startup(double seconds, double cpuSeconds, @Nullable Long idleBytes) {
  private static final Duration IDLE = Duration.ofSeconds(2);

  public static Startup measure(Jvms jvms, Path scratch, int rounds)
      throws IOException, InterruptedException {
    List<Double> seconds = new ArrayList<>();
    List<Double> cpuSeconds = new ArrayList<>();
    List<Long> idleBytes = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      ProcessBuilder command = jvms.cluster(Folders.recreate(scratch));
      long start = System.nanoTime();
      try (Child cluster = new Child(command)) {
        cluster.await("Cluster is ready at ");
        seconds.add((System.nanoTime() - start) / 1e9);
        cpuSeconds.add(cluster.cpu().toNanos() / 1e9);
        Thread.sleep(IDLE.toMillis());
        Long resident = cluster.residentBytes();
        if (resident != null) {
          idleBytes.add(resident);
        }
      }
    }
    return new Startup(
        Result.median(seconds),
        Result.median(cpuSeconds),
        idleBytes.isEmpty() ? null : Result.median(idleBytes));
  }
}
