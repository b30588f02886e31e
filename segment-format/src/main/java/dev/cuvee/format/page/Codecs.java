package dev.cuvee.format.page;

import com.github.luben.zstd.Zstd;
import io.airlift.compress.lz4.Lz4Decompressor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.format.CompressionCodec;
import org.brotli.dec.BrotliInputStream;
import org.xerial.snappy.Snappy;

/** Parquet's compression codecs. */
final class Codecs {
  private static final int GZIP_BUFFER_BYTES = 1 << 16;
  private static final int HADOOP_HEADER_BYTES = 2 * Integer.BYTES;

  private Codecs() {}

  /**
   * Unpacks the rest of {@code stored}, which must give {@code size} bytes, after those in {@code
   * out}.
   */
  static void unpack(
      CompressionCodec codec, PageCursor stored, int size, PageBuffer out, Workspace work)
      throws IOException {
    int length = stored.available();
    int from = stored.take(length);
    byte[] source = stored.bytes();
    if (size < 0) {
      throw new IOException("a page has a negative size");
    }
    int at = out.extend(size);
    byte[] target = out.bytes();
    InputStream stream = new ByteArrayInputStream(source, from, length);
    // Some writers leave an empty page as it is, whatever the codec.
    int unpacked =
        switch (length == 0 ? CompressionCodec.UNCOMPRESSED : codec) {
          case UNCOMPRESSED -> readAll(stream, target, at, size);
          case ZSTD ->
              work.decompressor.decompressByteArray(target, at, size, source, from, length);
          // Snappy's native code trusts the target to have room.
          case SNAPPY ->
              Snappy.uncompressedLength(source, from, length) == size
                  ? Snappy.uncompress(source, from, length, target, at)
                  : -1;
          case GZIP -> readAll(new GZIPInputStream(stream, GZIP_BUFFER_BYTES), target, at, size);
          case BROTLI -> readAll(new BrotliInputStream(stream), target, at, size);
          case LZ4_RAW -> new Lz4Decompressor().decompress(source, from, length, target, at, size);
          case LZ4 -> legacyLz4(source, from, length, target, at, size);
          case LZO -> throw new IOException("LZO cannot be read; use another compression");
        };
    if (unpacked != size) {
      throw new IOException("a page is not as long as its header says");
    }
  }

  /** Packs a page into an empty buffer. */
  static void pack(PageStyle style, PageBuffer page, PageBuffer out, Workspace work)
      throws IOException {
    switch (style.codec()) {
      case ZSTD -> {
        out.extend(Zstd.compressBound(page.size()));
        out.truncate(
            work.compressor
                .setLevel(style.level())
                .compressByteArray(out.bytes(), 0, out.size(), page.bytes(), 0, page.size()));
      }
      case SNAPPY -> {
        out.extend(Snappy.maxCompressedLength(page.size()));
        out.truncate(Snappy.compress(page.bytes(), 0, page.size(), out.bytes(), 0));
      }
      case GZIP -> {
        try (OutputStream gzip = new GZIPOutputStream(out, GZIP_BUFFER_BYTES)) {
          gzip.write(page.bytes(), 0, page.size());
        }
      }
      case UNCOMPRESSED -> out.write(page.bytes(), 0, page.size());
      default -> throw new IllegalArgumentException(style.codec() + " cannot be written");
    }
  }

  private static int readAll(InputStream stream, byte[] target, int at, int size)
      throws IOException {
    try (stream) {
      int count = stream.readNBytes(target, at, size);
      return stream.read() < 0 ? count : -1;
    }
  }

  /** Under this name Hadoop writes blocks with both their sizes in front, and others a bare one. */
  private static int legacyLz4(
      byte[] source, int from, int length, byte[] target, int at, int size) {
    ByteBuffer stored = ByteBuffer.wrap(source, from, length);
    Lz4Decompressor lz4 = new Lz4Decompressor();
    if (!hasHadoopBlocks(stored.duplicate(), size)) {
      return lz4.decompress(source, from, length, target, at, size);
    }
    int done = 0;
    while (stored.hasRemaining()) {
      int plain = stored.getInt();
      int packed = stored.getInt();
      done += lz4.decompress(source, stored.position(), packed, target, at + done, plain);
      stored.position(stored.position() + packed);
    }
    return done;
  }

  private static boolean hasHadoopBlocks(ByteBuffer stored, int size) {
    long total = 0;
    while (stored.remaining() >= HADOOP_HEADER_BYTES) {
      total += Integer.toUnsignedLong(stored.getInt());
      int packed = stored.getInt();
      if (packed < 0 || packed > stored.remaining()) {
        return false;
      }
      stored.position(stored.position() + packed);
    }
    return total == size && !stored.hasRemaining();
  }
}
