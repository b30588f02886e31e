package dev.cuvee.benchmarks.run;

import org.jspecify.annotations.Nullable;

/**
 * The wall time of one call or command.
 *
 * @param peerSeconds that of the faster of DuckDB and Polars, where they do the same work
 */
public record Timing(String name, double seconds, @Nullable Double peerSeconds) {}
