package dev.cuvee.ingest.parquet;

import com.google.common.collect.Iterables;
import dev.cuvee.format.page.ChunkStream;
import dev.cuvee.format.page.PageMemory;
import dev.cuvee.format.page.ParquetField;
import dev.cuvee.format.page.Thrift;
import dev.cuvee.format.text.BadValueException;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.LoadLimits;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;

/** Any writer's Parquet file, open and with its footer read. */
final class ParquetFile implements Closeable {
  static final String FORMAT = "Parquet";
  private static final int TAIL_BYTES = 8;

  /** About what it takes to read a leaf, apart from its pages. */
  private static final int READER_BYTES = 1024;

  final FileMetaData footer;
  final List<ParquetField> columns;
  private final LoadLimits limits;
  private final FileChannel channel;

  /** {@code path} has the file's unpacked content. */
  ParquetFile(InputFile file, Path path, LoadLimits limits) throws IOException {
    this.limits = limits;
    channel = FileChannel.open(path);
    try {
      footer = file.decode(FORMAT, this::readFooter);
      columns = file.decode(FORMAT, () -> ParquetField.columnsOf(footer.getSchema()));
    } catch (RuntimeException e) {
      channel.close();
      throw e;
    }
  }

  private InputStream at(long position) throws IOException {
    return new BufferedInputStream(Channels.newInputStream(channel.position(position)));
  }

  private FileMetaData readFooter() throws IOException {
    long tailStart = channel.size() - TAIL_BYTES;
    byte[] tail = at(Math.max(0, tailStart)).readNBytes(TAIL_BYTES);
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
    return Thrift.read(at(tailStart - length), length, new FileMetaData());
  }

  /** A stream for each of the leaves. Together they keep to the limit on pages. */
  List<ChunkStream> open(RowGroup group, List<ParquetField> leaves) {
    if (group.getNum_rows() < 0 || leaves.isEmpty()) {
      throw new IllegalStateException("a row group has no values for its rows");
    }
    PageMemory memory = new PageMemory(limits.pageBytes());
    memory.hold((long) READER_BYTES * leaves.size());
    List<ChunkStream> streams = new ArrayList<>();
    for (ParquetField leaf : leaves) {
      ColumnMetaData chunk = group.getColumns().get(leaf.firstLeaf()).getMeta_data();
      if (!leaf.name().equals(Iterables.getLast(chunk.getPath_in_schema()))) {
        throw new IllegalStateException("its column chunks are not in the order of its schema");
      }
      streams.add(
          new ChunkStream(
              this::at, chunk, leaf.layout(), memory, LoadLimits.BATCH_BYTES / leaves.size()));
    }
    return streams;
  }

  /** Call it after a row group's last row. */
  static void checkUsedUp(ChunkStream chunk) throws IOException {
    if (chunk.hasMore()) {
      throw new IOException("a column has more values than its row group has rows");
    }
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
