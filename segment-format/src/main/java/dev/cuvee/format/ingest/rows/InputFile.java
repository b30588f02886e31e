package dev.cuvee.format.ingest.rows;

import dev.cuvee.format.InvalidInputException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;

/**
 * A user's file, plain or gzipped.
 *
 * @param name what messages call it; for an upload, this is not where it lies
 */
public record InputFile(Path path, String name) {
  private static final int BUFFER_BYTES = 1 << 16;

  public static InputFile of(Path path) {
    return new InputFile(path, path.toString());
  }

  /** Gzip is known by its signature, since an upload may have any name. */
  public boolean isGzipped() throws IOException {
    try (InputStream in = Files.newInputStream(path)) {
      return (in.read() | in.read() << 8) == GZIPInputStream.GZIP_MAGIC;
    }
  }

  /** The content, unpacked. */
  public InputStream open() throws IOException {
    boolean gzipped = isGzipped();
    InputStream in = Files.newInputStream(path);
    try {
      return gzipped
          ? new GZIPInputStream(in, BUFFER_BYTES)
          : new BufferedInputStream(in, BUFFER_BYTES);
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  /** A refusal of the whole file. */
  public InvalidInputException refusal(String cause) {
    return new InvalidInputException(name + ": " + cause);
  }

  /** A refusal of the whole file for what stands on one line. */
  public InvalidInputException refusal(long line, String cause) {
    return refusalAt("line " + line + ": " + cause);
  }

  InvalidInputException refusalAt(String placeAndCause) {
    return new InvalidInputException(name + ", " + placeAndCause);
  }
}
