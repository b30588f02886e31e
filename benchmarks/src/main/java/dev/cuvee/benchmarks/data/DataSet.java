package dev.cuvee.benchmarks.data;

import static java.util.stream.Collectors.joining;

import dev.cuvee.format.schema.Schema;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;

/** A table's rows, as CSV files that each become a segment and cover an equal share of time. */
public final class DataSet {
  public static final String TIME_COLUMN = "ts";
  public static final long START_MS = Instant.parse("2024-03-01T00:00:00Z").toEpochMilli();

  /** The number of files, the rows in each, and the days that they cover together. */
  record Size(int files, int rowsPerFile, int days, boolean scales) {
    static Size ofOneDay(int files, int rowsPerFile) {
      return new Size(files, rowsPerFile, 1, true);
    }

    static Size fixed(int files, int rowsPerFile, int days) {
      return new Size(files, rowsPerFile, days, false);
    }

    /** Growth adds files and shrinking takes rows away, so there are always many small files. */
    Size times(double scale) {
      if (!scales) {
        return this;
      }
      return scale >= 1
          ? new Size((int) Math.round(files * scale), rowsPerFile, days, true)
          : new Size(files, (int) Math.ceil(rowsPerFile * scale), days, true);
    }
  }

  private final String name;
  private final Size size;
  private final long seed;
  private final List<Field> fields;

  DataSet(String name, Size size, long seed, List<Field> fields) {
    this.name = name;
    this.size = size;
    this.seed = seed;
    this.fields = List.copyOf(fields);
  }

  /** The data set at another scale and with other values. Scale 1 and seed 1 change nothing. */
  public DataSet vary(double scale, long runSeed) {
    return new DataSet(name, size.times(scale), seed + runSeed - 1, fields);
  }

  public Schema schema(String table) {
    return new Schema(table, fields.stream().map(Field::spec).toList());
  }

  public int days() {
    return size.days();
  }

  public int files() {
    return size.files();
  }

  private long rows() {
    return (long) size.files() * size.rowsPerFile();
  }

  String id() {
    return name + "-" + size.files() + "x" + size.rowsPerFile() + "-seed" + seed;
  }

  void writeCsv(Path folder) throws IOException {
    SplittableRandom random = new SplittableRandom(seed);
    long shareMs = Duration.ofDays(size.days()).toMillis() / size.files();
    String header = fields.stream().map(field -> field.spec().name()).collect(joining(","));
    long index = 0;
    for (int file = 0; file < size.files(); file++) {
      long startMs = START_MS + file * shareMs;
      Path path = folder.resolve(String.format(Locale.ROOT, "part%06d.csv", file));
      try (Writer out = Files.newBufferedWriter(path)) {
        out.append(header).append('\n');
        for (int i = 0; i < size.rowsPerFile(); i++) {
          out.append(line(new Row(random, seed, index++, rows(), startMs, startMs + shareMs)));
        }
      }
    }
  }

  private StringBuilder line(Row row) {
    StringBuilder line = new StringBuilder(128);
    for (Field field : fields) {
      line.append(field.cell().apply(row)).append(',');
    }
    line.setCharAt(line.length() - 1, '\n');
    return line;
  }
}
