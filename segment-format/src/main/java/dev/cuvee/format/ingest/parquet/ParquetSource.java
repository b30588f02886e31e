package dev.cuvee.format.ingest.parquet;

import dev.cuvee.format.ingest.rows.ColumnMatcher;
import dev.cuvee.format.ingest.rows.InputFile;
import dev.cuvee.format.ingest.rows.Limits;
import dev.cuvee.format.ingest.rows.RowSink;
import dev.cuvee.format.ingest.rows.RowSource;
import dev.cuvee.format.text.BadValueException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.MessageColumnIO;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Reads the columns of a Parquet file that the table needs. */
public final class ParquetSource implements RowSource {
  private static final int TAIL_BYTES = 8;

  private interface Decoding<T> {
    T run() throws IOException;
  }

  @Override
  public void read(InputFile file, InputStream content, RowSink rows) throws IOException {
    try (InputFile.Unpacked plain = file.unpack(content);
        FileChannel channel = FileChannel.open(plain.path())) {
      FileMetaData footer = decode(file, () -> readFooter(channel));
      MessageType schema = decode(file, () -> schemaOf(footer));
      int[] bound = rows.bind(schema.getFields().stream().map(Type::getName).toList());
      List<Type> wanted = new ArrayList<>();
      for (int i = 0; i < bound.length; i++) {
        if (bound[i] != ColumnMatcher.NONE) {
          wanted.add(schema.getType(i));
        }
      }
      int[] columns = Arrays.stream(bound).filter(column -> column != ColumnMatcher.NONE).toArray();
      MessageType projection = new MessageType(schema.getName(), wanted);
      MessageColumnIO layout =
          decode(
              file,
              () -> new ColumnIOFactory(footer.getCreated_by()).getColumnIO(projection, schema));
      RowAssembler assembler = decode(file, () -> new RowAssembler(projection));
      long record = 0;
      for (RowGroup group : footer.getRow_groups()) {
        if (group.getNum_rows() == 0 || rows.hasEnough()) {
          continue;
        }
        RecordReader<@Nullable Object[]> reader =
            decode(file, () -> layout.getRecordReader(ChunkPages.of(channel, group), assembler));
        for (long row = 0; row < group.getNum_rows() && !rows.hasEnough(); row++) {
          rows.setValues(columns, decode(file, reader::read));
          rows.endRow(0, ++record);
        }
      }
    }
  }

  /** The library reports damage by many kinds of exception. */
  private static <T> T decode(InputFile file, Decoding<T> step) {
    try {
      return step.run();
    } catch (IOException | RuntimeException e) {
      throw file.unreadable("Parquet", e);
    }
  }

  private static FileMetaData readFooter(FileChannel channel) throws IOException {
    long tailStart = channel.size() - TAIL_BYTES;
    byte[] tail = ChunkPages.streamAt(channel, Math.max(0, tailStart)).readNBytes(TAIL_BYTES);
    String ending = new String(tail, StandardCharsets.ISO_8859_1);
    if (ending.endsWith("PARE")) {
      throw new BadValueException("is encrypted");
    } else if (!ending.endsWith("PAR1")) {
      throw new IOException("it does not end with a footer");
    }
    int length = ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN).getInt();
    return Util.readFileMetaData(ChunkPages.streamAt(channel, tailStart - length));
  }

  private static MessageType schemaOf(FileMetaData footer) throws IOException {
    if (footer.getSchemaSize() > 3 * Limits.COLUMNS) {
      throw new BadValueException("is over the limit of " + Limits.COLUMNS + " columns");
    }
    FileMetaData schemaOnly =
        new FileMetaData(footer.getVersion(), footer.getSchema(), 0, List.of());
    return new ParquetMetadataConverter()
        .fromParquetMetadata(schemaOnly)
        .getFileMetaData()
        .getSchema();
  }
}
