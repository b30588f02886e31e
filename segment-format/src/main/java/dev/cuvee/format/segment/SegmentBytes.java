package dev.cuvee.format.segment;

import com.google.common.io.ByteStreams;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Path;

/** Where a segment's bytes are read from. Safe to use from several threads. */
public interface SegmentBytes {
  /** The JDK stages file transfers in a native buffer of their size, which it keeps per thread. */
  int TRANSFER_BYTES = 256 << 10;

  /** Fills the first {@code length} bytes of the target. */
  void read(long position, byte[] target, int length) throws IOException;

  static SegmentBytes of(byte[] bytes) {
    return (position, target, length) ->
        System.arraycopy(bytes, Math.toIntExact(position), target, 0, length);
  }

  /** The file is open only during a read, so that a merge can have thousands of inputs. */
  static SegmentBytes of(Path file) {
    return (position, target, length) -> {
      try (FileChannel channel = FileChannel.open(file)) {
        of(channel).read(position, target, length);
      }
    };
  }

  /** For a channel with one position, on which readers take turns. */
  static SegmentBytes seeking(SeekableByteChannel channel) {
    return (position, target, length) -> {
      synchronized (channel) {
        channel.position(position);
        for (int done = 0; done < length; done += TRANSFER_BYTES) {
          ByteStreams.readFully(
              Channels.newInputStream(channel),
              target,
              done,
              Math.min(TRANSFER_BYTES, length - done));
        }
      }
    };
  }

  static SegmentBytes of(FileChannel channel) {
    return (position, target, length) -> {
      for (int done = 0; done < length; ) {
        ByteBuffer part = ByteBuffer.wrap(target, done, Math.min(TRANSFER_BYTES, length - done));
        int count = channel.read(part, position + done);
        if (count < 0) {
          throw new EOFException("The file ends before byte " + (position + length));
        }
        done += count;
      }
    };
  }
}
