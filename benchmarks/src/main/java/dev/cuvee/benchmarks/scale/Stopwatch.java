package dev.cuvee.benchmarks.scale;

import dev.cuvee.benchmarks.run.Child;
import java.time.Duration;
import java.util.Locale;

/** The time since it was made, on the wall and in the two servers. */
final class Stopwatch {
  private final Child controller;
  private final Child zooKeeper;
  private final Duration controllerCpu;
  private final Duration zooKeeperCpu;
  private final long startNanos = System.nanoTime();

  Stopwatch(Child controller, Child zooKeeper) {
    this.controller = controller;
    this.zooKeeper = zooKeeper;
    controllerCpu = controller.cpu();
    zooKeeperCpu = zooKeeper.cpu();
  }

  static String format(double seconds) {
    return String.format(Locale.ROOT, "%.2f s", seconds);
  }

  double seconds() {
    return (System.nanoTime() - startNanos) / 1e9;
  }

  Figure time(String step, String target) {
    return figure(step, format(seconds()), target);
  }

  Figure rate(String step, int count, String target) {
    return figure(step, Math.round(count / seconds()) + " a second", target);
  }

  private Figure figure(String step, String result, String target) {
    return new Figure(
        step,
        result,
        target,
        controller.cpu().minus(controllerCpu),
        zooKeeper.cpu().minus(zooKeeperCpu));
  }
}
