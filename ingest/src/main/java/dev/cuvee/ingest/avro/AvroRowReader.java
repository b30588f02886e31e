package dev.cuvee.ingest.avro;

import dev.cuvee.format.limits.OverLimitException;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.LoadLimits;
import dev.cuvee.ingest.rows.RowReader;
import dev.cuvee.ingest.rows.RowSink;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import org.apache.avro.Schema;

/** Reads an Avro container file of records, a block at a time. */
public final class AvroRowReader implements RowReader {
  private static final String FORMAT = "Avro";

  @Override
  public void read(InputFile file, InputStream content, RowSink rows, LoadLimits limits)
      throws IOException {
    long fileBytes = file.isGzipped() ? Long.MAX_VALUE : Files.size(file.path());
    AvroBlocks blocks = file.decode(FORMAT, () -> new AvroBlocks(content, fileBytes, limits));
    Schema schema = file.decode(FORMAT, blocks::schema);
    if (schema.getType() != Schema.Type.RECORD) {
      throw file.refusal(
          "the Avro file holds values of type " + schema.getType() + ", not records");
    }
    int[] columns = rows.bind(schema.getFields().stream().map(Schema.Field::name).toList());
    AvroValues values = new AvroValues(schema, limits);
    long record = 1;
    try {
      for (; !rows.hasEnough() && file.decode(FORMAT, blocks::next); record++) {
        rows.setValues(columns, file.decode(FORMAT, () -> values.read(blocks.record())));
        rows.endRow(0, record);
      }
    } catch (OverLimitException e) {
      throw e.at("record " + record);
    }
  }
}
