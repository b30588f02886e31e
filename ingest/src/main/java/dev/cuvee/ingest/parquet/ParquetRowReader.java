package dev.cuvee.ingest.parquet;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import dev.cuvee.format.limits.OverLimitException;
import dev.cuvee.ingest.rows.ColumnMatcher;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.LoadLimits;
import dev.cuvee.ingest.rows.RowReader;
import dev.cuvee.ingest.rows.RowSink;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.MessageColumnIO;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Reads the columns of a Parquet file that the table needs. */
public final class ParquetRowReader implements RowReader {
  private static final String FORMAT = "Parquet";

  /** The library matches the writer's name with a regex that takes hours on long text. */
  private static final int MAX_WRITER_CHARS = 128;

  @Override
  public void read(InputFile file, InputStream content, RowSink rows, LoadLimits limits)
      throws IOException {
    try (InputFile.LocalFile plain = file.unpack(content);
        FileChannel channel = FileChannel.open(plain.path())) {
      FileMetaData footer = file.decode(FORMAT, () -> ParquetFooter.read(channel, limits));
      MessageType schema = file.decode(FORMAT, () -> ParquetFooter.schemaOf(footer));
      int[] bound = rows.bind(schema.getFields().stream().map(Type::getName).toList());
      List<Type> wanted = new ArrayList<>();
      for (int i = 0; i < bound.length; i++) {
        if (bound[i] != ColumnMatcher.NONE) {
          wanted.add(schema.getType(i));
        }
      }
      int[] columns = Arrays.stream(bound).filter(column -> column != ColumnMatcher.NONE).toArray();
      MessageType projection = new MessageType(schema.getName(), wanted);
      long readerBytes =
          file.decode(FORMAT, projection::getColumns).stream()
              .mapToLong(ParquetRowReader::readerBytes)
              .sum();
      limits.pageBytes().check(readerBytes);
      String writer =
          Ascii.truncate(Strings.nullToEmpty(footer.getCreated_by()), MAX_WRITER_CHARS, "");
      MessageColumnIO layout =
          file.decode(FORMAT, () -> new ColumnIOFactory(writer).getColumnIO(projection, schema));
      long record = 1;
      for (RowGroup group : footer.getRow_groups()) {
        if (group.getNum_rows() == 0 || rows.hasEnough()) {
          continue;
        }
        try {
          PageMemory memory = new PageMemory(limits.pageBytes());
          memory.hold(readerBytes);
          // An assembler keeps its dictionaries, so it serves only one row group.
          RecordReader<@Nullable Object[]> reader =
              file.decode(
                  FORMAT,
                  () ->
                      layout.getRecordReader(
                          ChunkPages.of(channel, group, memory),
                          new RowAssembler(projection, limits)));
          for (long row = 0; row < group.getNum_rows() && !rows.hasEnough(); row++, record++) {
            rows.setValues(columns, file.decode(FORMAT, reader::read));
            rows.endRow(0, record);
          }
        } catch (OverLimitException e) {
          throw e.at("record " + record);
        }
      }
    }
  }

  /** About what the library builds to read a column: its decoders, and a table by its levels. */
  private static long readerBytes(ColumnDescriptor column) {
    long levels = (column.getPath().length + 1L) * (column.getMaxDefinitionLevel() + 1);
    return 1024 + 8 * levels * (column.getMaxRepetitionLevel() + 4);
  }
}
