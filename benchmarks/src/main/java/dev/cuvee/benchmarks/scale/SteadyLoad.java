package dev.cuvee.benchmarks.scale;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.cuvee.benchmarks.run.SegmentUpload;
import dev.cuvee.cli.client.ControllerClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Uploads a segment to a table several times a second, and times each upload. */
final class SteadyLoad {
  private static final long PAUSE_MS = 200;

  private final CountDownLatch stopped = new CountDownLatch(1);
  private final FutureTask<List<Double>> loader;

  SteadyLoad(ControllerClient rest, String table, TinySegments segments) {
    loader = new FutureTask<>(() -> load(rest, table, segments));
    new Thread(loader, "steady-load").start();
  }

  /** Returns the seconds that each upload took, shortest first. */
  List<Double> stop() throws InterruptedException, ExecutionException {
    stopped.countDown();
    return loader.get().stream().sorted().toList();
  }

  private List<Double> load(ControllerClient rest, String table, TinySegments segments)
      throws IOException, InterruptedException {
    List<Double> seconds = new ArrayList<>();
    do {
      Path file = segments.of(seconds.size(), 1).path();
      long start = System.nanoTime();
      SegmentUpload.send(rest, table, List.of(file));
      seconds.add((System.nanoTime() - start) / 1e9);
    } while (!stopped.await(PAUSE_MS, MILLISECONDS));
    return seconds;
  }
}
