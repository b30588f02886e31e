package dev.cuvee.ingest;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.limits.Limits;
import dev.cuvee.format.limits.LoadMemory;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.SampledColumn;
import dev.cuvee.ingest.rows.Sampler;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.zip.ZipException;

/**
 * The columns of all of some files and their first values, read without a schema.
 *
 * @param rows how many rows those values come from; at least one
 * @param usesOtherDelimiter whether some file separates its cells by something other than a comma
 */
public record FileSample(List<SampledColumn> columns, int rows, boolean usesOtherDelimiter) {
  /** The format and the settings are as for a {@link SegmentBuilder}. */
  public static FileSample of(
      List<InputFile> files, String format, Map<String, String> readerSettings, int maxRows)
      throws IOException {
    FileReaders readers = new FileReaders(format, readerSettings, Map.of());
    Sampler sampler = new Sampler(maxRows);
    for (InputFile file : files) {
      LoadMemory.run(file.name(), limits -> read(file, readers, sampler, limits));
    }
    if (sampler.firstRows() == 0) {
      throw new InvalidInputException(
          Objects.requireNonNullElse(
              sampler.firstFault(), files.get(0).name() + " has no rows to guess the types from"));
    }
    return new FileSample(sampler.columns(), sampler.firstRows(), sampler.usesOtherDelimiter());
  }

  private static InputFormat read(
      InputFile file, FileReaders readers, Sampler sampler, Limits limits) throws IOException {
    sampler.begin(file);
    try (InputStream content = new DigestedContent(file)) {
      return readers.read(file, content, sampler, limits);
    } catch (EOFException | ZipException e) {
      throw FileReaders.damaged(file, e);
    }
  }
}
