package dev.cuvee.format.ingest;

import dev.cuvee.format.ingest.rows.InputFile;
import dev.cuvee.format.ingest.rows.SampledColumn;
import dev.cuvee.format.ingest.rows.Sampler;
import dev.cuvee.format.limits.Limits;
import dev.cuvee.format.limits.LoadMemory;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipException;

/** A file's columns and first values, read without a schema. */
public record FileSample(InputFormat format, List<SampledColumn> columns) {
  /** The format and the settings are as for a {@link SegmentBuilder}. */
  public static FileSample of(
      InputFile file, String format, Map<String, String> readerSettings, int maxRows)
      throws IOException {
    FileReaders readers = new FileReaders(format, readerSettings, Map.of());
    return LoadMemory.run(file.name(), limits -> read(file, readers, maxRows, limits));
  }

  private static FileSample read(InputFile file, FileReaders readers, int maxRows, Limits limits)
      throws IOException {
    Sampler sampler = new Sampler(maxRows);
    try (InputStream content = new DigestedContent(file)) {
      return new FileSample(readers.read(file, content, sampler, limits), sampler.columns());
    } catch (EOFException | ZipException e) {
      throw FileReaders.damaged(file, e);
    }
  }
}
