package dev.cuvee.ingest.rows;

import com.google.common.base.Throwables;
import com.google.common.io.MoreFiles;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.limits.OverLimitException;
import dev.cuvee.format.text.BadValueException;
import dev.cuvee.format.text.Excerpts;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.File;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.LongConsumer;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A user's file, plain or gzipped.
 *
 * @param name what messages call the file; for an upload, the client's name for it
 * @param progress is told how many stored bytes a stream has read. A file may be opened several
 *     times.
 * @param part null unless only some of the rows are to be read
 */
public record InputFile(Path path, String name, LongConsumer progress, @Nullable Part part) {
  private static final int BUFFER_BYTES = 1 << 16;

  /** A stretch of a plain file's bytes. In text it is whole lines. */
  public record Part(long from, long to) {}

  public InputFile(Path path, String name, LongConsumer progress) {
    this(path, name, progress, null);
  }

  public InputFile(Path path, String name) {
    this(path, name, position -> {});
  }

  public static InputFile of(Path path) {
    return new InputFile(path, path.toString());
  }

  /**
   * The columns in the file's folders. For a copy, such as an upload, the folders are those in its
   * name.
   */
  public HivePartition partition() {
    String place =
        name.equals(path.toString()) ? path.toAbsolutePath().normalize().toString() : name;
    return HivePartition.of(place.replace(File.separatorChar, '/'));
  }

  public InputFile only(Part wanted) {
    return new InputFile(path, name, position -> {}, wanted);
  }

  /** The bytes of the part alone. {@link #open} still gives the whole file, with its header. */
  public InputStream openPart() throws IOException {
    Part wanted = Objects.requireNonNull(part);
    return new BufferedInputStream(
        MoreFiles.asByteSource(path).slice(wanted.from, wanted.to - wanted.from).openStream(),
        BUFFER_BYTES);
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
    InputStream in =
        new FilterInputStream(Files.newInputStream(path)) {
          private long position;

          @Override
          public int read(byte[] into, int offset, int length) throws IOException {
            int count = super.read(into, offset, length);
            position += Math.max(0, count);
            progress.accept(position);
            return count;
          }
        };
    try {
      return gzipped
          ? new GZIPInputStream(in, BUFFER_BYTES)
          : new BufferedInputStream(in, BUFFER_BYTES);
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  /** The unpacked content as a file, for formats that are not read from front to back. */
  public LocalFile unpack(InputStream content) throws IOException {
    if (!isGzipped()) {
      return new LocalFile(path, false);
    }
    LocalFile copy = new LocalFile(Files.createTempFile("cuvee-", ".unpacked"), true);
    try (OutputStream out = Files.newOutputStream(copy.path())) {
      content.transferTo(out);
      return copy;
    } catch (IOException | RuntimeException e) {
      copy.close();
      throw e;
    }
  }

  /** A file on this machine's disk. Closing deletes it if it is a temporary copy. */
  public record LocalFile(Path path, boolean isCopy) implements Closeable {
    @Override
    public void close() throws IOException {
      if (isCopy) {
        Files.deleteIfExists(path);
      }
    }
  }

  /** Refuses the file if the step fails. Libraries report damage by many kinds of exception. */
  public <T> T decode(String format, Callable<T> step) {
    try {
      return step.call();
    } catch (Exception | StackOverflowError e) {
      Throwable cause = Throwables.getRootCause(e);
      Throwables.throwIfInstanceOf(cause, OverLimitException.class);
      Throwables.throwIfInstanceOf(cause, InvalidInputException.class);
      if (cause instanceof BadValueException) {
        throw refusal("the file " + cause.getMessage());
      }
      String detail = Objects.requireNonNullElse(cause.getMessage(), "it ends too soon");
      throw refusal(
          "the file is cut short, damaged or not %s (%s)".formatted(format, Excerpts.of(detail)));
    }
  }

  /** A refusal of the whole file. */
  public InvalidInputException refusal(String cause) {
    return new InvalidInputException(name + ": " + cause);
  }

  /** A refusal of the whole file because of one line. */
  public InvalidInputException refusal(long line, String cause) {
    return refusalAt("line " + line + ": " + cause);
  }

  InvalidInputException refusalAt(String placeAndCause) {
    return new InvalidInputException(name + ", " + placeAndCause);
  }
}
