package dev.cuvee.ingest.parquet;

import dev.cuvee.format.page.ChunkStream;
import dev.cuvee.format.page.Thrift;
import dev.cuvee.format.text.BadValueException;
import dev.cuvee.ingest.rows.ColumnMatcher;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.LoadLimits;
import dev.cuvee.ingest.rows.RowReader;
import dev.cuvee.ingest.rows.RowSink;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;

/** Reads the columns of a Parquet file that the table needs, in batches. */
public final class ParquetReader implements RowReader {
  static final String FORMAT = "Parquet";

  private static final int TAIL_BYTES = 8;

  @Override
  public void read(InputFile file, InputStream content, RowSink rows, LoadLimits limits)
      throws IOException {
    try (InputFile.LocalFile plain = file.unpack(content);
        FileChannel channel = FileChannel.open(plain.path())) {
      ChunkStream.Source source =
          position -> new BufferedInputStream(Channels.newInputStream(channel.position(position)));
      FileMetaData footer = file.decode(FORMAT, () -> readFooter(source, channel.size(), limits));
      Map<Integer, ParquetField> wanted =
          bind(file.decode(FORMAT, () -> ParquetField.columnsOf(footer.getSchema())), rows);
      long record = 1;
      for (RowGroup group : footer.getRow_groups()) {
        if (group.getNum_rows() == 0 || wanted.isEmpty() || rows.hasEnough()) {
          continue;
        }
        long first = record;
        RowGroupBatches batches =
            file.decode(
                FORMAT, () -> new RowGroupBatches(file, source, group, wanted, first, limits));
        while (batches.hasNext() && !rows.hasEnough()) {
          rows.addBatch(file.decode(FORMAT, batches::next));
        }
        record += group.getNum_rows();
      }
    }
  }

  private static Map<Integer, ParquetField> bind(List<ParquetField> columns, RowSink rows) {
    int[] numbers = rows.bind(columns.stream().map(ParquetField::name).toList());
    Map<Integer, ParquetField> wanted = new LinkedHashMap<>();
    for (int i = 0; i < numbers.length; i++) {
      if (numbers[i] != ColumnMatcher.NONE) {
        wanted.put(numbers[i], columns.get(i));
      }
    }
    return wanted;
  }

  private static FileMetaData readFooter(ChunkStream.Source source, long size, LoadLimits limits)
      throws IOException {
    long tailStart = size - TAIL_BYTES;
    byte[] tail = source.at(Math.max(0, tailStart)).readNBytes(TAIL_BYTES);
    String ending = new String(tail, StandardCharsets.ISO_8859_1);
    if (ending.endsWith("PARE")) {
      throw new BadValueException("is encrypted");
    } else if (!ending.endsWith("PAR1")) {
      throw new IOException("it does not end with a footer");
    }
    int length = ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN).getInt();
    if (length < 0 || length > tailStart) {
      throw new IOException("its footer does not fit the file");
    }
    limits.metadataBytes().check(length);
    return Thrift.read(source.at(tailStart - length), length, new FileMetaData());
  }
}
