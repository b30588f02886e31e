package dev.cuvee.benchmarks.scale;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One row of the report. Its target is empty if it has none. */
public record Figure(
    String step,
    String result,
    String target,
    @Nullable Duration controllerCpu,
    @Nullable Duration zooKeeperCpu) {}
