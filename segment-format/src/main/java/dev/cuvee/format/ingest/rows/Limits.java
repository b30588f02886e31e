package dev.cuvee.format.ingest.rows;

/** The sizes at which a sample ends. */
public final class Limits {
  public static final int CELL_CHARS = 1 << 24;
  public static final int COLUMNS = dev.cuvee.format.limits.Limits.COLUMNS;

  private Limits() {}
}
