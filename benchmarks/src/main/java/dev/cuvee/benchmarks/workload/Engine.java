package dev.cuvee.benchmarks.workload;

/** What can run a workload. */
public enum Engine {
  CUVEE("Cuvée"),
  /** Cuvée's engine, forbidden to copy stored pages. */
  REENCODED("Cuvée, re-encoded"),
  /** {@code cuvee start}, from the schedule call until the task is COMPLETED. */
  CLUSTER("Cuvée cluster"),
  DUCKDB("DuckDB"),
  POLARS("Polars"),
  PINOT("Pinot");

  private final String title;

  Engine(String title) {
    this.title = title;
  }

  public String title() {
    return title;
  }

  public boolean isPeer() {
    return this == DUCKDB || this == POLARS || this == PINOT;
  }
}
