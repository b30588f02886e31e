package dev.cuvee.proto.client;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.cuvee.proto.Chunk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** Wraps bytes in checksummed chunks and unwraps them, without copying. */
public final class Chunks {
  /** Small enough to stay in a core's cache, large enough that per-message costs vanish. */
  public static final int MAX_BYTES = 256 << 10;

  private Chunks() {}

  /** The chunk shares the buffer, which a server may reuse once {@code onNext} has returned. */
  public static Chunk of(ByteBuffer bytes) {
    ByteString data = UnsafeByteOperations.unsafeWrap(bytes);
    return Chunk.newBuilder().setData(data).setCrc32C(crc(data)).build();
  }

  /** Returns the chunk's bytes, if they match their checksum. */
  public static ByteBuffer verified(Chunk chunk) throws IOException {
    if (crc(chunk.getData()) != chunk.getCrc32C()) {
      throw new IOException("A chunk of a segment was damaged in transit");
    }
    return chunk.getData().asReadOnlyByteBuffer();
  }

  private static int crc(ByteString data) {
    CRC32C crc = new CRC32C();
    crc.update(data.asReadOnlyByteBuffer());
    return (int) crc.getValue();
  }
}
