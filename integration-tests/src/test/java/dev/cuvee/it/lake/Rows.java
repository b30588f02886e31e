package dev.cuvee.it.lake;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Streams;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/** Writes and reads a table with Iceberg's own code, which is the independent answer. */
record Rows(Table table) {
  /** A row from its columns' values. */
  Record of(@Nullable Object... values) {
    Record row = GenericRecord.create(table.schema());
    for (int at = 0; at < values.length; at++) {
      row.set(at, values[at]);
    }
    return row;
  }

  /** One commit, with a file for each partition. */
  void append(List<Record> rows) throws IOException {
    append(rows, FileFormat.PARQUET);
  }

  void append(List<Record> rows, FileFormat format) throws IOException {
    AppendFiles append = table.newAppend();
    for (Map.Entry<PartitionKey, List<Record>> partition : byPartition(rows).entrySet()) {
      DataWriter<Record> writer =
          writers()
              .dataFileFormat(format)
              .build()
              .newDataWriter(newFile(format), table.spec(), partition.getKey());
      try (writer) {
        partition.getValue().forEach(writer::write);
      }
      append.appendFile(writer.toDataFile());
    }
    append.commit();
  }

  private Map<PartitionKey, List<Record>> byPartition(List<Record> rows) {
    return rows.stream()
        .collect(
            groupingBy(
                row -> {
                  PartitionKey key = new PartitionKey(table.spec(), table.schema());
                  key.partition(new InternalRecordWrapper(table.schema().asStruct()).wrap(row));
                  return key;
                }));
  }

  /** Deletes by position: with a deletion vector in format 3, so then only once for a file. */
  void deletePositions(DataFile file, long... positions) throws IOException {
    PartitionSpec spec = table.specs().get(file.specId());
    RowDelta delta = table.newRowDelta();
    if (TableUtil.formatVersion(table) >= 3) {
      BaseDVFileWriter writer =
          new BaseDVFileWriter(
              OutputFileFactory.builderFor(table, 1, 1).format(FileFormat.PUFFIN).build(),
              path -> null);
      try (writer) {
        LongStream.of(positions)
            .forEach(position -> writer.delete(file.location(), position, spec, file.partition()));
      }
      writer.result().deleteFiles().forEach(delta::addDeletes);
    } else {
      PositionDeleteWriter<Record> writer =
          writers()
              .build()
              .newPositionDeleteWriter(newFile(FileFormat.PARQUET), spec, file.partition());
      try (writer) {
        LongStream.of(positions)
            .sorted()
            .forEach(
                position ->
                    writer.write(PositionDelete.<Record>create().set(file.location(), position)));
      }
      delta.addDeletes(writer.toDeleteFile());
    }
    delta.validateFromSnapshot(table.currentSnapshot().snapshotId()).commit();
  }

  /** Deletes the rows of this file's partition that have one of the values in a column. */
  void deleteEqual(DataFile like, String column, List<?> values) throws IOException {
    Schema key = table.schema().select(column);
    EqualityDeleteWriter<Record> writer =
        writers()
            .equalityDeleteRowSchema(key)
            .equalityFieldIds(new int[] {key.findField(column).fieldId()})
            .build()
            .newEqualityDeleteWriter(
                newFile(FileFormat.PARQUET), table.specs().get(like.specId()), like.partition());
    try (writer) {
      for (Object value : values) {
        Record row = GenericRecord.create(key);
        row.set(0, value);
        writer.write(row);
      }
    }
    table.newRowDelta().addDeletes(writer.toDeleteFile()).commit();
  }

  private GenericFileWriterFactory.Builder writers() {
    return new GenericFileWriterFactory.Builder(table).dataSchema(table.schema());
  }

  private EncryptedOutputFile newFile(FileFormat format) {
    return EncryptedFiles.plainAsEncryptedOutput(
        table
            .io()
            .newOutputFile(
                table.location() + "/data/" + format.addExtension(UUID.randomUUID().toString())));
  }

  /** Oldest first. */
  List<DataFile> files() throws IOException {
    table.refresh();
    try (CloseableIterable<FileScanTask> tasks = table.newScan().includeColumnStats().planFiles()) {
      return Streams.stream(tasks)
          .map(FileScanTask::file)
          .sorted(
              Comparator.comparing(DataFile::dataSequenceNumber)
                  .thenComparing(file -> file.partition().toString()))
          .toList();
    }
  }

  /** Every row as text that tells all values apart, sorted. */
  List<String> all() throws IOException {
    return where(Expressions.alwaysTrue());
  }

  List<String> where(Expression filter) throws IOException {
    table.refresh();
    try (CloseableIterable<Record> rows =
        IcebergGenerics.read(table)
            .where(filter)
            .build()) { // With position deletes, the reader adds a column of its own.
      return Streams.stream(rows)
          .map(row -> text(row, table.schema().columns().size()))
          .sorted()
          .toList();
    }
  }

  /** One file's rows in their order, with values as Iceberg's comparators take them. */
  List<StructLike> inFile(DataFile file) throws IOException {
    try (CloseableIterable<Record> rows =
        Parquet.read(table.io().newInputFile(file.location()))
            .project(table.schema())
            .createReaderFunc(stored -> GenericParquetReaders.buildReader(table.schema(), stored))
            .build()) {
      return Streams.stream(rows)
          .<StructLike>map(row -> new InternalRecordWrapper(table.schema().asStruct()).wrap(row))
          .toList();
    }
  }

  static String text(@Nullable Object value) {
    if (value instanceof Record row) {
      return text(row, row.size());
    } else if (value instanceof List<?> list) {
      return list.stream().map(Rows::text).toList().toString();
    } else if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(entry -> text(entry.getKey()) + "=" + text(entry.getValue()))
          .collect(joining(",", "{", "}"));
    } else if (value instanceof ByteBuffer bytes) {
      return text(ByteBuffers.toByteArray(bytes));
    }
    return value instanceof byte[] bytes
        ? "x" + HexFormat.of().formatHex(bytes)
        : String.valueOf(value);
  }

  private static String text(Record row, int columns) {
    return IntStream.range(0, columns)
        .mapToObj(at -> text(row.get(at)))
        .collect(joining("|", "(", ")"));
  }
}
