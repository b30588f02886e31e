package dev.cuvee.ingest;

import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.InputFile.Part;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.function.IOFunction;

/** Cuts a large file into parts. The cuts depend on the file alone, so its segment does too. */
final class FileParts {
  /** About one row group of text. */
  private static final long BYTES = 32 << 20;

  /** Each part reads the file's header or footer again. */
  private static final int MOST = 256;

  private FileParts() {}

  static boolean isLarge(InputFile file) throws IOException {
    long size = Files.size(file.path());
    return size >= 2 * BYTES && size <= DigestedContent.MAX_BYTES;
  }

  static List<Part> ofBytes(InputFile file) throws IOException {
    return cut(file, position -> position);
  }

  /**
   * A cut inside a quoted cell or a JSON value leaves the part before it unfinished, which fails.
   */
  static List<Part> ofLines(InputFile file) throws IOException {
    return cut(file, position -> endOfLine(file, position));
  }

  /** Past the file's end if no line ends soon. */
  private static long endOfLine(InputFile file, long position) throws IOException {
    try (InputStream rest = file.only(new Part(position, position + BYTES)).openPart()) {
      long end = position + 1;
      for (int next; (next = rest.read()) != '\n'; end++) {
        if (next < 0) {
          return Long.MAX_VALUE;
        }
      }
      return end;
    }
  }

  private static List<Part> cut(InputFile file, IOFunction<Long, Long> nextCut) throws IOException {
    long size = Files.size(file.path());
    long step = size / Math.min(MOST, size / BYTES);
    List<Part> parts = new ArrayList<>();
    for (long from = 0, to; from < size; from = to) {
      to = size - from < step + step / 2 ? size : Math.min(size, nextCut.apply(from + step));
      parts.add(new Part(from, to));
    }
    return parts;
  }
}
