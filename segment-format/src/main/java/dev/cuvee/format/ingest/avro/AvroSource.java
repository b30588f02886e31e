package dev.cuvee.format.ingest.avro;

import dev.cuvee.format.ingest.rows.InputFile;
import dev.cuvee.format.ingest.rows.RowSink;
import dev.cuvee.format.ingest.rows.RowSource;
import java.io.IOException;
import java.io.InputStream;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.SeekableFileInput;
import org.jspecify.annotations.Nullable;

/** Reads an Avro container file of records, a block at a time. */
public final class AvroSource implements RowSource {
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
      for (long record = 1; !rows.hasEnough() && next(file, records, values); record++) {
        rows.setValues(columns, values);
        rows.endRow(0, record);
      }
      // The library takes an end in the middle of a block for the end of the file.
      if (!rows.hasEnough() && records.previousSync() != bytes.length()) {
        throw file.refusal("the file is cut short");
      }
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
      if (!records.hasNext()) {
        return false;
      }
      records.next(values);
      return true;
    } catch (IOException | RuntimeException e) {
      throw file.unreadable("Avro", e);
    }
  }
}
