package dev.cuvee.format.ingest.avro;

import dev.cuvee.format.ingest.rows.InputFile;
import dev.cuvee.format.ingest.rows.RowSink;
import dev.cuvee.format.ingest.rows.RowSource;
import dev.cuvee.format.text.BadValueException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.apache.avro.Schema;
import org.apache.avro.SystemLimitException;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.SeekableFileInput;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/** Reads an Avro container file of records, a block at a time. */
public final class AvroSource implements RowSource {
  private static final int MAX_BLOCK_BYTES = 1 << 28;

  @Override
  public void read(InputFile file, InputStream content, RowSink rows) throws IOException {
    try (InputFile.Unpacked plain = file.unpack(content);
        SeekableFileInput bytes = new SeekableFileInput(plain.path().toFile());
        DataFileReader<@Nullable Object[]> records = open(file, bytes)) {
      Schema schema = records.getSchema();
      if (schema.getType() != Schema.Type.RECORD) {
        throw file.refusal(
            "the Avro file holds values of type " + schema.getType() + ", not records");
      }
      int[] columns = rows.bind(schema.getFields().stream().map(Schema.Field::name).toList());
      @Nullable Object[] values = new Object[columns.length];
      long record = 0;
      for (long count : recordsPerBlock(file, plain.path(), records.previousSync())) {
        if (count == 0) {
          next(file, records, values);
        }
        for (long i = 0; i < count && !rows.hasEnough(); i++) {
          if (!next(file, records, values)) {
            throw file.refusal("the file is cut short");
          }
          rows.setValues(columns, values);
          rows.endRow(0, ++record);
        }
        if (rows.hasEnough()) {
          return;
        }
      }
    }
  }

  /**
   * Walks the blocks' headers. The library would take a cut or an empty block for the end of the
   * file, and allocate any size that a header names.
   */
  private static long[] recordsPerBlock(InputFile file, Path path, long firstBlock) {
    LongStream.Builder counts = LongStream.builder();
    try (FileChannel channel = FileChannel.open(path)) {
      channel.position(firstBlock);
      Decoder in = DecoderFactory.get().directBinaryDecoder(Channels.newInputStream(channel), null);
      while (channel.position() < channel.size()) {
        long count = in.readLong();
        long bytes = in.readLong();
        long left = channel.size() - channel.position() - DataFileConstants.SYNC_SIZE;
        if (count < 0 || bytes < 0 || bytes > left) {
          throw new IOException("a block does not fit the file");
        }
        if (bytes > MAX_BLOCK_BYTES) {
          throw new BadValueException("holds a block over the limit of 256 MiB");
        }
        counts.add(count);
        channel.position(channel.position() + bytes + DataFileConstants.SYNC_SIZE);
      }
      return counts.build().toArray();
    } catch (IOException | RuntimeException e) {
      throw file.unreadable("Avro", e);
    }
  }

  private static DataFileReader<@Nullable Object[]> open(InputFile file, SeekableFileInput bytes) {
    try {
      return new DataFileReader<>(bytes, new AvroValues());
    } catch (IOException | RuntimeException e) {
      throw file.unreadable("Avro", e);
    }
  }

  private static boolean next(
      InputFile file, DataFileReader<@Nullable Object[]> records, @Nullable Object[] values) {
    try {
      if (!hasNext(records)) {
        return false;
      }
      records.next(values);
      return true;
    } catch (IOException | RuntimeException e) {
      throw file.unreadable("Avro", e);
    }
  }

  /** This unpacks the next block, which the library limits. */
  private static boolean hasNext(DataFileReader<@Nullable Object[]> records) {
    try {
      return records.hasNext();
    } catch (SystemLimitException e) {
      throw new BadValueException(
          "holds a block that unpacks to more than the limit of %d MiB"
              .formatted(SystemLimitException.MAX_DECOMPRESS_LENGTH >> 20));
    }
  }
}
