package dev.cuvee.controller.simulation;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import com.google.common.base.Throwables;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.util.Comparator;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.slf4j.LoggerFactory;

/** Runs seeds on all cores. */
public final class Seeds {
  /** {@code failure} is null if every invariant held. */
  record Run(long seed, Trace trace, Throwable failure) {
    String report() {
      return "%s%n%s".formatted(trace, verdict());
    }

    String verdict() {
      String outcome =
          failure instanceof Violation
              ? "broke an invariant: " + failure.getMessage()
              : "threw " + Throwables.getStackTraceAsString(failure);
      return "Seed %d %s".formatted(seed, outcome);
    }
  }

  private final Multiset<Event> counts = ConcurrentHashMultiset.create();

  /** Names the first of these seeds that breaks an invariant. Other failures are passed over. */
  public static Optional<String> firstViolation(long count) {
    return new Seeds().first(0, count, run -> run.failure() instanceof Violation).map(Run::verdict);
  }

  Optional<Run> firstFailure(long firstSeed, long count) {
    return first(firstSeed, count, run -> run.failure() != null);
  }

  private Optional<Run> first(long firstSeed, long count, Predicate<Run> hasFailed) {
    AtomicLong next = new AtomicLong(firstSeed);
    Queue<Run> failed = new ConcurrentLinkedQueue<>();
    Logger log = (Logger) LoggerFactory.getLogger("dev.cuvee");
    Level level = log.getLevel();
    log.setLevel(Level.OFF);
    IntStream.range(0, Runtime.getRuntime().availableProcessors())
        .parallel()
        .forEach(
            core -> {
              for (long seed;
                  failed.isEmpty() && (seed = next.getAndIncrement()) < firstSeed + count; ) {
                Run run = run(seed);
                counts.addAll(run.trace().counts());
                if (hasFailed.test(run)) {
                  failed.add(run);
                }
              }
            });
    log.setLevel(level);
    return failed.stream().min(Comparator.comparingLong(Run::seed));
  }

  /** How often each event has happened in all runs. */
  Multiset<Event> counts() {
    return counts;
  }

  static Run run(long seed) {
    World world = new World(seed);
    try (FileSystem disk =
        Jimfs.newFileSystem(Configuration.unix().toBuilder().setBlockSize(1024).build())) {
      new Simulation(world, disk.getPath("/")).run();
      return new Run(seed, world.trace, null);
    } catch (IOException | RuntimeException | Violation e) {
      return new Run(seed, world.trace, e);
    }
  }
}
