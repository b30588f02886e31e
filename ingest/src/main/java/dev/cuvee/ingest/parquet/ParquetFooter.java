package dev.cuvee.ingest.parquet;

import dev.cuvee.format.limits.Limit;
import dev.cuvee.format.segment.Thrift;
import dev.cuvee.format.text.BadValueException;
import dev.cuvee.ingest.rows.LoadLimits;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.List;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.schema.MessageType;

/** Reads the footer of a user's Parquet file, within the limits. */
final class ParquetFooter {
  private static final int TAIL_BYTES = 8;

  /** The library's tables for a column grow with the cube of its depth. */
  private static final Limit DEPTH = Limit.fixed("the schema", 100, "levels");

  /** A list takes three elements of the schema. */
  private static final int MAX_ELEMENTS = 3 * LoadLimits.COLUMNS + 1;

  private ParquetFooter() {}

  static FileMetaData read(FileChannel channel, LoadLimits limits) throws IOException {
    long tailStart = channel.size() - TAIL_BYTES;
    byte[] tail = ChunkPages.streamAt(channel, Math.max(0, tailStart)).readNBytes(TAIL_BYTES);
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
    return Thrift.read(
        ChunkPages.streamAt(channel, tailStart - length), length, new FileMetaData());
  }

  static MessageType schemaOf(FileMetaData footer) throws IOException {
    if (footer.getSchemaSize() > MAX_ELEMENTS) {
      throw new BadValueException("is over the limit of " + LoadLimits.COLUMNS + " columns");
    }
    checkDepth(footer.getSchemaIterator(), 0);
    FileMetaData schemaOnly =
        new FileMetaData(footer.getVersion(), footer.getSchema(), 0, List.of());
    return new ParquetMetadataConverter()
        .fromParquetMetadata(schemaOnly)
        .getFileMetaData()
        .getSchema();
  }

  /** The elements come depth first, and each names the count of its children. */
  private static void checkDepth(Iterator<SchemaElement> elements, int depth) {
    DEPTH.check(depth);
    for (int left = elements.next().getNum_children(); left > 0; left--) {
      checkDepth(elements, depth + 1);
    }
  }
}
