package dev.cuvee.cli.job;

import java.nio.file.Path;

/**
 * A segment file that a job has built or found.
 *
 * @param input the file to name in reports: its input, or itself if it was built earlier
 */
record JobSegment(String name, Path path, Path input) {
  static final String EXTENSION = ".parquet";
}
