package dev.cuvee.benchmarks.pinot;

import de.siegmar.fastcsv.reader.CloseableIterator;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.data.readers.RecordReader;
import org.apache.pinot.spi.data.readers.RecordReaderConfig;
import org.jspecify.annotations.Nullable;

/** Hands Pinot a CSV file's cells as text, once. Pinot converts them to the schema's types. */
final class CsvRows implements RecordReader {
  private static final long serialVersionUID = 1;

  private final transient CloseableIterator<CsvRecord> records;
  private final transient List<String> header;

  CsvRows(Path file) throws IOException {
    records = CsvReader.builder().ofCsvRecord(file).iterator();
    header = records.next().getFields();
  }

  @Override
  public void init(File file, @Nullable Set<String> fields, @Nullable RecordReaderConfig config) {
    throw new UnsupportedOperationException("the constructor opens the file");
  }

  @Override
  public boolean hasNext() {
    return records.hasNext();
  }

  @Override
  public GenericRow next(GenericRow row) {
    CsvRecord record = records.next();
    for (int column = 0; column < header.size(); column++) {
      row.putValue(header.get(column), record.getField(column));
    }
    return row;
  }

  @Override
  public void rewind() {
    throw new UnsupportedOperationException("the segment processor reads its inputs once");
  }

  @Override
  public void close() throws IOException {
    records.close();
  }
}
