package dev.cuvee.ingest;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.cuvee.ingest.rows.InputFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** A file's unpacked content, hashed and measured in the same pass that reads its rows. */
final class DigestedContent extends InputStream {
  static final long MAX_BYTES = 64L << 30;

  private final InputFile file;
  private final InputStream content;
  private final Hasher hasher = Hashing.sha256().newHasher();
  private long bytes;

  DigestedContent(InputFile file) throws IOException {
    this.file = file;
    this.content = file.open();
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    int count = content.read(into, offset, length);
    if (count > 0) {
      hasher.putBytes(into, offset, count);
      bytes += count;
    }
    if (bytes > MAX_BYTES) {
      throw file.refusal("the file is over the limit of 64 GiB, unpacked; split it");
    }
    return count;
  }

  /** Reads the rest of the file, which also checks gzip's trailer. Call once. */
  String sha256() throws IOException {
    transferTo(OutputStream.nullOutputStream());
    return hasher.hash().toString();
  }

  @Override
  public void close() throws IOException {
    content.close();
  }
}
