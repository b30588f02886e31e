package dev.cuvee.ingest.parquet;

import static dev.cuvee.ingest.parquet.ParquetFile.FORMAT;

import com.google.common.collect.Lists;
import dev.cuvee.format.page.ParquetField;
import dev.cuvee.ingest.rows.ColumnMatcher;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.LoadLimits;
import dev.cuvee.ingest.rows.RowReader;
import dev.cuvee.ingest.rows.RowSink;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.parquet.format.RowGroup;

/** Reads the columns of a Parquet file that the table needs, in batches. */
public final class ParquetReader implements RowReader {

  @Override
  public void read(InputFile file, InputStream content, RowSink rows, LoadLimits limits)
      throws IOException {
    try (InputFile.LocalFile plain = file.unpack(content);
        ParquetFile parquet = new ParquetFile(file, plain.path(), limits)) {
      Map<Integer, ParquetField> wanted = bind(parquet.columns, rows);
      long record = 1;
      for (RowGroup group : groupsOf(file, parquet.footer.getRow_groups())) {
        if (group.getNum_rows() == 0 || wanted.isEmpty() || rows.hasEnough()) {
          continue;
        }
        long first = record;
        RowGroupBatches batches =
            file.decode(
                FORMAT, () -> new RowGroupBatches(file, parquet, group, wanted, first, limits));
        while (batches.hasNext() && !rows.hasEnough()) {
          rows.addBatch(file.decode(FORMAT, batches::next));
        }
        record += group.getNum_rows();
      }
    }
  }

  /** A part has the same share of the row groups as of the bytes. */
  private static List<RowGroup> groupsOf(InputFile file, List<RowGroup> all) throws IOException {
    InputFile.Part part = file.part();
    if (part == null) {
      return all;
    }
    long size = Files.size(file.path());
    return all.subList(
        (int) (all.size() * part.from() / size), (int) (all.size() * part.to() / size));
  }

  private static Map<Integer, ParquetField> bind(List<ParquetField> columns, RowSink rows) {
    List<Map.Entry<String, ParquetField>> named =
        columns.stream().flatMap(column -> partsOf(column.name(), column, rows)).toList();
    int[] numbers = rows.bind(Lists.transform(named, Map.Entry::getKey));
    Map<Integer, ParquetField> wanted = new LinkedHashMap<>();
    for (int i = 0; i < numbers.length; i++) {
      if (numbers[i] != ColumnMatcher.NONE) {
        wanted.put(numbers[i], named.get(i).getValue());
      }
    }
    return wanted;
  }

  private static Stream<Map.Entry<String, ParquetField>> partsOf(
      String name, ParquetField field, RowSink rows) {
    return field.isStruct() && rows.takesApart(name, true)
        ? field.children().stream().flatMap(part -> partsOf(name + "." + part.name(), part, rows))
        : Stream.of(Map.entry(name, field));
  }
}
