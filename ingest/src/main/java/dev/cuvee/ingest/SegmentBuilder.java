package dev.cuvee.ingest;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.column.ColumnVector;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.table.TimeFields;
import dev.cuvee.format.text.Currencies;
import dev.cuvee.format.text.DecimalMark;
import dev.cuvee.format.text.FileNumbers;
import dev.cuvee.format.text.TextOptions;
import dev.cuvee.ingest.rows.DecimalMarkSearch;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.LoadLimits;
import dev.cuvee.ingest.rows.LoadMemory;
import dev.cuvee.ingest.rows.Omissions;
import dev.cuvee.ingest.rows.ReshapedRows;
import dev.cuvee.ingest.rows.RowSink;
import dev.cuvee.ingest.rows.RowWriter;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.apache.commons.io.function.Uncheck;

/**
 * Builds a table's segments from files, a row group at a time. Every kind of load uses it, and
 * threads may share it.
 */
public final class SegmentBuilder {
  private final TableConfig table;
  private final FileReaders readers;
  private final Currencies currencies;

  /**
   * Vectors to reuse, since growing their arrays for each file would cost more than filling them.
   * They are outside the memory budget between files, so the collector may take them.
   */
  private final Queue<SoftReference<List<ColumnVector>>> spareVectors =
      new ConcurrentLinkedQueue<>();

  /**
   * Checks the format and its settings before any file is touched.
   *
   * @param format a format's name, or {@link InputFormat#AUTO} to tell it from each file
   */
  public SegmentBuilder(TableConfig table, String format, Map<String, String> readerSettings) {
    this.table = table;
    this.readers = new FileReaders(format, readerSettings, FileReaders.settingsStoredIn(table));
    this.currencies = new Currencies(table.ingestion().currencies());
    TimeFields.check(table);
  }

  /**
   * Writes all of {@code file} to {@code target}, or leaves nothing there. It waits for its share
   * of the process's memory budget, so the caller must hold none.
   *
   * @param originUri see {@link Origin#uri}
   * @throws InvalidInputException if the file is at fault
   */
  public BuiltSegment build(InputFile file, String originUri, Path target) throws IOException {
    // A skipped row is reported by its line, which only a reading from the start knows.
    List<InputFile.Part> parts =
        table.ingestion().continueOnError() ? List.of() : readers.partsOf(file);
    Optional<BuiltSegment> built =
        parts.size() > 1
            ? new PartedLoad(this, file, parts, target).build(originUri)
            : Optional.empty();
    return built.isPresent()
        ? built.get()
        : LoadMemory.run(file.name(), limits -> build(file, originUri, target, limits));
  }

  private BuiltSegment build(InputFile file, String originUri, Path target, LoadLimits limits)
      throws IOException {
    try (SegmentWriter segment = new SegmentWriter(target, schemaFor(file, limits))) {
      return load(file, segment, () -> decimalMarkOf(file, limits), limits)
          .finish(originUri, target);
    }
  }

  SegmentSchema schemaFor(InputFile file, LoadLimits limits) throws IOException {
    return table.segmentSchema().with(new TableColumns(table).foldingOf(file, limits));
  }

  /**
   * Rows that are in a segment which is not finished yet, and what was learnt from them.
   *
   * @param sha256 empty for a part of a file
   */
  record Loaded(SegmentWriter segment, RowWriter rows, FileNumbers numbers, String sha256) {
    BuiltSegment finish(String originUri, Path target) throws IOException {
      Omissions omissions = rows.omissions();
      Origin origin = new Origin(originUri, sha256, numbers.signs());
      return new BuiltSegment(target, segment.finish(origin.properties()), origin, omissions);
    }
  }

  Loaded load(InputFile file, SegmentWriter segment, Supplier<DecimalMark> mark, LoadLimits limits)
      throws IOException {
    SoftReference<List<ColumnVector>> spare = spareVectors.poll();
    List<ColumnVector> vectors = spare == null ? null : spare.get();
    if (vectors == null) {
      vectors = table.segmentSchema().columns().stream().map(ColumnVector::new).toList();
    }
    FileNumbers numbers = new FileNumbers(mark, currencies);
    TextOptions spelling = readers.textOptions().forFile(numbers);
    RowWriter rows = new RowWriter(file, table, spelling, vectors, segment, limits);
    String sha256 = "";
    if (file.part() == null) {
      sha256 = readers.read(file, reshaped(rows, spelling, limits), limits).orElseThrow();
    } else {
      readers.readPart(file, reshaped(rows, spelling, limits), limits);
    }
    rows.finish();
    spareVectors.add(new SoftReference<>(vectors));
    return new Loaded(segment, rows, numbers, sha256);
  }

  private RowSink reshaped(RowSink rows, TextOptions spelling, LoadLimits limits) {
    return ReshapedRows.before(rows, table.ingestion().reshaping(), spelling, limits);
  }

  /** Reads the file a second time, usually only for a few rows. */
  DecimalMark decimalMarkOf(InputFile file, LoadLimits limits) {
    DecimalMarkSearch search = new DecimalMarkSearch(table);
    // Without the progress listener, which follows the first pass.
    RowSink rows = reshaped(search, readers.textOptions(), limits);
    Uncheck.run(() -> readers.read(new InputFile(file.path(), file.name()), rows, limits));
    return search.result();
  }
}
