package dev.cuvee.format.segment;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.SeekableByteChannel;
import java.util.zip.CRC32C;

/** The CRC-32C of a whole file, which the catalog keeps for each segment. */
public final class FileChecksum {
  private static final int BUFFER_BYTES = 128 << 10;

  private FileChecksum() {}

  /** Reads the channel to its end, through the caller's buffer. */
  public static int of(ReadableByteChannel file, ByteBuffer buffer) throws IOException {
    CRC32C crc = new CRC32C();
    while (file.read(buffer.clear()) >= 0) {
      crc.update(buffer.flip());
    }
    return (int) crc.getValue();
  }

  /** Whether a file that was just opened has this size and checksum. */
  public static boolean matches(SeekableByteChannel file, long bytes, int crc) throws IOException {
    int room = (int) Math.min(BUFFER_BYTES, bytes + 1); // An empty buffer never reaches the end.
    return file.size() == bytes && of(file, ByteBuffer.allocate(room)) == crc;
  }
}
