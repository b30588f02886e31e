package dev.cuvee.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.parquet.schema.LogicalTypeAnnotation.listType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.mapType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.stringType;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BINARY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BOOLEAN;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.DOUBLE;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FLOAT;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT32;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;

/** Rows of a drawn schema, nested too, which parquet-java writes with drawn settings. */
public final class RandomParquet {
  private static final List<String> JAVA_CODECS =
      List.of("UNCOMPRESSED", "SNAPPY", "GZIP", "ZSTD", "LZ4_RAW");
  private static final List<String> DUCKDB_CODECS =
      List.of("uncompressed", "snappy", "gzip", "zstd", "lz4_raw", "brotli");

  /** Writes the file again beside itself, once for each codec, and varies the encodings. */
  private static final String PYARROW =
      """
      import sys, pyarrow.parquet as pq
      for path in sys.argv[1:]:
          for n, codec in enumerate(['none', 'snappy', 'gzip', 'zstd', 'lz4', 'brotli']):
              whole = ['BYTE_STREAM_SPLIT', 'DELTA_BINARY_PACKED', 'PLAIN'][n % 3]
              text = ['DELTA_BYTE_ARRAY', 'DELTA_LENGTH_BYTE_ARRAY', 'PLAIN'][n % 3]
              encodings = {'c0': 'RLE', 'c1': whole, 'c2': whole, 'c3': 'BYTE_STREAM_SPLIT', 'c5': text}
              pq.write_table(
                  pq.read_table(path), f'{path}.{n}', compression=codec, data_page_size=500,
                  data_page_version=['1.0', '2.0'][n % 2], dictionary_pagesize_limit=2000,
                  use_dictionary=n > 3, column_encoding=None if n > 3 else encodings)
      """;

  private static final List<PrimitiveTypeName> LEAVES =
      List.of(BOOLEAN, INT32, INT64, FLOAT, DOUBLE, BINARY);
  private static final List<Double> ODD_NUMBERS =
      List.of(Double.NaN, -0.0, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY);

  /** The first columns are one of each type, and the others are lists, maps and records. */
  final MessageType schema;

  /** Each column's value, as the reader must give it. */
  final List<List<Object>> rows = new ArrayList<>();

  private final Random random;
  private final List<Group> groups = new ArrayList<>();
  private final double nullShare;

  /** Values repeat until this row, so that a writer gives up its dictionaries midway. */
  private final int firstVariedRow;

  public RandomParquet(int seed, int rowCount) {
    random = new Random(seed * 0x9E3779B97F4A7C15L);
    nullShare = List.of(0.0, 0.1, 0.9).get(seed % 3);
    firstVariedRow = random.nextInt(2 * rowCount);
    List<Type> columns = new ArrayList<>();
    LEAVES.forEach(type -> columns.add(leaf("c" + columns.size(), type)));
    IntStream.range(0, 3).forEach(i -> columns.add(nested("c" + columns.size(), 2)));
    schema = new MessageType("row", columns);
    while (rows.size() < rowCount) {
      Group group = new SimpleGroup(schema);
      rows.add(new ArrayList<>(fill(group).values()));
      groups.add(group);
    }
  }

  /** The statement with which DuckDB writes a file again, with a codec and a version of its own. */
  public static String duckDbCopy(Path file, Path copy, int variant) {
    return "copy (from '%s') to '%s' (compression '%s', parquet_version v%d)"
        .formatted(file, copy, DUCKDB_CODECS.get(variant % 6), 1 + variant / 6 % 2);
  }

  /** Writes six copies beside each file, whose names end in .0 to .5. */
  public static void copyWithPyarrow(List<Path> files) throws IOException, InterruptedException {
    runPython(PYARROW, files);
  }

  /** Skips the test if there is no Python. */
  public static void runPython(String script, List<Path> arguments)
      throws IOException, InterruptedException {
    String python = System.getenv("CUVEE_PYTHON");
    assumeTrue(python != null, "CUVEE_PYTHON names a Python with pyarrow");
    ProcessBuilder command = new ProcessBuilder(python, "-c", script).redirectErrorStream(true);
    arguments.forEach(file -> command.command().add(file.toString()));
    Process process = command.start();
    String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(printed).isZero();
  }

  /** Writes the rows with parquet-java. The variant chooses the codec and names the file. */
  public Path write(Path folder, int variant) throws IOException {
    Path file = folder.resolve(variant + ".parquet");
    CompressionCodecName codec =
        CompressionCodecName.valueOf(JAVA_CODECS.get(variant % JAVA_CODECS.size()));
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withType(schema)
            .withCompressionCodec(codec)
            .withWriterVersion(
                random.nextBoolean() ? WriterVersion.PARQUET_1_0 : WriterVersion.PARQUET_2_0)
            .withDictionaryEncoding(random.nextInt(3) > 0)
            .withDictionaryPageSize(2_000)
            .withByteStreamSplitEncoding(random.nextBoolean())
            .withPageRowCountLimit(1 + random.nextInt(rows.size()))
            .withRowGroupRowCountLimit(rows.size() / 3 + 1 + random.nextInt(rows.size()))
            .withPageWriteChecksumEnabled(codec != CompressionCodecName.UNCOMPRESSED)
            .build()) {
      for (Group group : groups) {
        writer.write(group);
      }
    }
    return file;
  }

  /** A copy with up to three short stretches overwritten. */
  public static byte[] damage(byte[] whole, Random random) {
    byte[] damaged = whole.clone();
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      int at = random.nextInt(whole.length);
      int end = Math.min(whole.length, at + (random.nextInt(4) == 0 ? 5 : 1));
      Arrays.fill(damaged, at, end, (byte) (random.nextBoolean() ? -1 : random.nextInt()));
    }
    return damaged;
  }

  private Repetition repetition() {
    return random.nextInt(4) == 0 ? Repetition.REQUIRED : Repetition.OPTIONAL;
  }

  private Type leaf(String name, PrimitiveTypeName type) {
    return Types.primitive(type, repetition()).as(type == BINARY ? stringType() : null).named(name);
  }

  private Type any(String name, int depth) {
    return depth == 0 || random.nextBoolean()
        ? leaf(name, LEAVES.get(random.nextInt(LEAVES.size())))
        : nested(name, depth - 1);
  }

  private Type nested(String name, int depth) {
    Types.GroupBuilder<GroupType> group = Types.buildGroup(repetition());
    return switch (random.nextInt(3)) {
      case 0 -> group.addFields(any("a", depth), any("b", depth)).named(name);
      case 1 ->
          group
              .as(listType())
              .addField(Types.repeatedGroup().addField(any("element", depth)).named("list"))
              .named(name);
      default -> {
        Type key = Types.required(BINARY).as(stringType()).named("key");
        yield group
            .as(mapType())
            .addField(Types.repeatedGroup().addFields(key, any("value", depth)).named("key_value"))
            .named(name);
      }
    };
  }

  private Map<String, Object> fill(Group group) {
    Map<String, Object> values = new LinkedHashMap<>();
    group.getType().getFields().forEach(field -> values.put(field.getName(), add(group, field)));
    return values;
  }

  private Object add(Group parent, Type field) {
    if (field.isRepetition(Repetition.OPTIONAL) && random.nextDouble() < nullShare) {
      return null;
    }
    if (field.isPrimitive()) {
      return addLeaf(parent, field.getName(), field.asPrimitiveType().getPrimitiveTypeName());
    }
    Group group = parent.addGroup(field.getName());
    if (field.getLogicalTypeAnnotation() == null) {
      return fill(group);
    }
    GroupType repeated = group.getType().getType(0).asGroupType();
    List<Object> list = new ArrayList<>();
    Map<String, Object> map = new LinkedHashMap<>();
    for (int left = random.nextInt(4); left > 0; left--) {
      Group entry = group.addGroup(0);
      if (repeated.getFieldCount() == 1) {
        list.add(add(entry, repeated.getType(0)));
      } else {
        entry.add("key", "k" + left);
        map.put("k" + left, add(entry, repeated.getType(1)));
      }
    }
    return repeated.getFieldCount() == 1 ? list : map;
  }

  private Object addLeaf(Group group, String name, PrimitiveTypeName type) {
    long whole =
        rows.size() < firstVariedRow ? random.nextInt(5) : random.nextLong() >> random.nextInt(64);
    double number = random.nextInt(50) == 0 ? ODD_NUMBERS.get(random.nextInt(4)) : whole / 8.0 + 1;
    String text = whole % 5 == 0 ? "" : "prefix é" + whole;
    switch (type) {
      case BOOLEAN -> group.add(name, whole % 2 == 0);
      case INT32 -> group.add(name, (int) whole);
      case INT64 -> group.add(name, whole);
      case FLOAT -> group.add(name, (float) number);
      case DOUBLE -> group.add(name, number);
      default -> group.add(name, text);
    }
    List<Object> values =
        List.of(whole % 2 == 0, (long) (int) whole, whole, (float) number, number, text);
    return values.get(LEAVES.indexOf(type));
  }
}
