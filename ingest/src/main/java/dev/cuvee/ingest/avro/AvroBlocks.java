package dev.cuvee.ingest.avro;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.google.common.hash.Hashing;
import dev.cuvee.format.limits.Limit;
import dev.cuvee.format.text.BadValueException;
import dev.cuvee.format.text.Excerpts;
import dev.cuvee.ingest.rows.LoadLimits;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.tukaani.xz.MemoryLimitException;
import org.tukaani.xz.XZInputStream;
import org.xerial.snappy.Snappy;

/**
 * Reads an Avro container's header, and unpacks its blocks one by one. The library's reader would
 * take a cut or an empty block for the end of the file, and allocate any size that the file names.
 */
final class AvroBlocks {
  /** A record of nothing but nulls takes no bytes, so a block's size does not bound its count. */
  private static final int MAX_EMPTY_RECORDS = 1 << 20;

  private final BinaryDecoder in;
  private final long fileBytes;
  private final LoadLimits limits;
  private final Map<String, String> header = new HashMap<>();
  private final byte[] marker;
  private long headerBytes;
  private BinaryDecoder block = decoderOf(new byte[0]);
  private long recordsLeft;

  /** {@code fileBytes} is the size of the content, or more if that is not known. */
  AvroBlocks(InputStream content, long fileBytes, LoadLimits limits) throws IOException {
    this.fileBytes = fileBytes;
    this.in = DecoderFactory.get().binaryDecoder(content, null);
    this.limits = limits;
    if (!Arrays.equals(bytes(DataFileConstants.MAGIC.length), DataFileConstants.MAGIC)) {
      throw new IOException("it does not begin as an Avro container does");
    }
    for (long count = in.readMapStart(); count > 0; count = in.mapNext()) {
      for (long i = 0; i < count; i++) {
        header.put(headerText(), headerText());
      }
    }
    this.marker = bytes(DataFileConstants.SYNC_SIZE);
  }

  private String headerText() throws IOException {
    int length = in.readInt();
    headerBytes += length + 1L;
    limits.metadataBytes().check(headerBytes);
    return new String(bytes(length), StandardCharsets.UTF_8);
  }

  private byte[] bytes(int length) throws IOException {
    byte[] bytes = new byte[length];
    in.readFixed(bytes);
    return bytes;
  }

  Schema schema() {
    return new Schema.Parser(NameValidator.NO_VALIDATION)
        .setValidateDefaults(false)
        .parse(header.getOrDefault(DataFileConstants.SCHEMA, ""));
  }

  /** Moves on to the next record, and says whether there is one. Read it from {@link #record}. */
  boolean next() throws IOException {
    while (recordsLeft == 0) {
      if (!block.isEnd()) {
        throw new IOException("a block holds more than its records");
      }
      // Lets go of this block before the next is unpacked.
      block = decoderOf(new byte[0]);
      if (in.isEnd()) {
        return false;
      }
      readBlock();
    }
    recordsLeft--;
    return true;
  }

  Decoder record() {
    return block;
  }

  private static BinaryDecoder decoderOf(byte[] bytes) {
    return DecoderFactory.get().binaryDecoder(bytes, null);
  }

  private void readBlock() throws IOException {
    long count = in.readLong();
    long length = in.readLong();
    if (length < 0 || length > fileBytes) {
      throw new IOException("a block does not fit the file");
    }
    limits.storedBlockBytes().check(length);
    byte[] stored = bytes(Math.toIntExact(length));
    if (!Arrays.equals(bytes(marker.length), marker)) {
      throw new IOException("a block does not end with the file's marker");
    }
    byte[] plain = unpack(stored);
    if (count < 0 || count > Math.max(plain.length, MAX_EMPTY_RECORDS)) {
      throw new IOException("a block cannot hold as many records as it says");
    }
    block = decoderOf(plain);
    recordsLeft = count;
  }

  private byte[] unpack(byte[] stored) throws IOException {
    String codec = header.getOrDefault(DataFileConstants.CODEC, DataFileConstants.NULL_CODEC);
    if (stored.length == 0 || codec.equals(DataFileConstants.NULL_CODEC)) {
      return stored;
    }
    InputStream packed = new ByteArrayInputStream(stored);
    return switch (codec) {
      case DataFileConstants.DEFLATE_CODEC -> inflate(packed);
      case DataFileConstants.SNAPPY_CODEC -> unpackSnappy(stored);
      case DataFileConstants.ZSTANDARD_CODEC ->
          readAll(new ZstdInputStreamNoFinalizer(packed, RecyclingBufferPool.INSTANCE));
      case DataFileConstants.BZIP2_CODEC -> readAll(new BZip2CompressorInputStream(packed));
      case DataFileConstants.XZ_CODEC -> unpackXz(packed);
      default ->
          throw new BadValueException(
              "is compressed with %s; write it with deflate, snappy, zstandard, bzip2 or xz"
                  .formatted(Excerpts.of(codec)));
    };
  }

  private byte[] inflate(InputStream packed) throws IOException {
    Inflater inflater = new Inflater(/* nowrap= */ true);
    try {
      return readAll(new InflaterInputStream(packed, inflater, 1 << 13));
    } finally {
      inflater.end();
    }
  }

  /** The packed bytes are followed by a CRC-32 of the plain ones. */
  private byte[] unpackSnappy(byte[] stored) throws IOException {
    int length = stored.length - Integer.BYTES;
    int checksum = ByteBuffer.wrap(stored).getInt(length);
    int plainLength = Snappy.uncompressedLength(stored, 0, length);
    limits.unpackedBlockBytes().check(Integer.toUnsignedLong(plainLength));
    byte[] plain = new byte[plainLength];
    Snappy.uncompress(stored, 0, length, plain, 0);
    if (Hashing.crc32().hashBytes(plain).asInt() != checksum) {
      throw new IOException("a block fails its checksum");
    }
    return plain;
  }

  /** An xz stream names the size of the dictionary that its reader must allocate. */
  private byte[] unpackXz(InputStream packed) throws IOException {
    Limit limit = limits.storedBlockBytes();
    try {
      return readAll(new XZInputStream(packed, (int) (limit.max() >> 10)));
    } catch (MemoryLimitException e) {
      throw limit.exceeded("a block's xz dictionary", "");
    }
  }

  private byte[] readAll(InputStream unpacking) throws IOException {
    Limit limit = limits.unpackedBlockBytes();
    try (unpacking) {
      byte[] plain = unpacking.readNBytes((int) limit.max());
      if (unpacking.read() >= 0) {
        throw limit.exceeded();
      }
      return plain;
    }
  }
}
