package dev.cuvee.ingest.avro;

import com.google.common.collect.Lists;
import dev.cuvee.format.limits.OverLimitException;
import dev.cuvee.ingest.rows.ColumnMatcher;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.LoadLimits;
import dev.cuvee.ingest.rows.RowReader;
import dev.cuvee.ingest.rows.RowSink;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Reads an Avro container file of records, a block at a time. */
public final class AvroRowReader implements RowReader {
  private static final String FORMAT = "Avro";
  private static final int DEEPEST_STRUCT = 100;

  /** A field of the file's records, or of a record inside them. */
  private record Part(List<Schema.Field> path) {
    @Nullable Object valueIn(@Nullable Object[] row) {
      Object value = row[path.get(0).pos()];
      for (int depth = 1; depth < path.size() && value instanceof Map<?, ?> fields; depth++) {
        value = fields.get(path.get(depth).name());
      }
      return value;
    }

    String name() {
      return path.stream().map(Schema.Field::name).collect(Collectors.joining("."));
    }

    /** The record that the last field holds, if it can hold nothing else but null. */
    Optional<Schema> struct() {
      Schema type = path.get(path.size() - 1).schema();
      List<Schema> types =
          (type.isUnion() ? type.getTypes() : List.of(type))
              .stream().filter(each -> each.getType() != Schema.Type.NULL).toList();
      return types.stream()
          .filter(each -> types.size() == 1 && each.getType() == Schema.Type.RECORD)
          .findAny();
    }
  }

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
    List<Part> parts = new ArrayList<>();
    for (Schema.Field field : schema.getFields()) {
      addParts(new Part(List.of(field)), List.of(schema.getFullName()), rows, parts);
    }
    int[] columns = rows.bind(Lists.transform(parts, Part::name));
    AvroValues values = new AvroValues(schema, limits);
    long record = 1;
    try {
      for (; !rows.hasEnough() && file.decode(FORMAT, blocks::next); record++) {
        @Nullable Object[] row = file.decode(FORMAT, () -> values.read(blocks.record()));
        for (int i = 0; i < columns.length; i++) {
          Object value = columns[i] == ColumnMatcher.NONE ? null : parts.get(i).valueIn(row);
          if (value != null) {
            rows.setValue(columns[i], value);
          }
        }
        rows.endRow(0, record);
      }
    } catch (OverLimitException e) {
      throw e.at("record " + record);
    }
  }

  /** A record that holds its own kind stays whole. Past the limit on columns, the sink refuses. */
  private static void addParts(
      Part part, List<String> recordsAbove, RowSink rows, List<Part> parts) {
    Schema struct =
        part.struct().filter(type -> !recordsAbove.contains(type.getFullName())).orElse(null);
    if (struct == null
        || struct.getFields().isEmpty()
        || parts.size() > LoadLimits.COLUMNS
        || part.path.size() > DEEPEST_STRUCT
        || !rows.takesApart(part.name(), true)) {
      parts.add(part);
      return;
    }
    for (Schema.Field field : struct.getFields()) {
      addParts(
          new Part(plus(part.path, field)), plus(recordsAbove, struct.getFullName()), rows, parts);
    }
  }

  private static <T> List<T> plus(List<T> list, T last) {
    return Stream.concat(list.stream(), Stream.of(last)).toList();
  }
}
