package dev.cuvee.engine;

import static dev.cuvee.engine.Merges.row;
import static dev.cuvee.engine.Merges.select;
import static dev.cuvee.engine.Merges.spec;
import static dev.cuvee.engine.RandomTable.HOUR_MS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.hash.Hashing;
import dev.cuvee.engine.work.MergeContext;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.LedgerCheck;
import dev.cuvee.format.merge.MergeReport;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.Metric;
import dev.cuvee.format.merge.OutputLayout;
import dev.cuvee.format.merge.Sharding;
import dev.cuvee.format.segment.Ledger;
import dev.cuvee.format.segment.SegmentReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Sharding, merging in parts, filtering, cutting, and metrics that are taken from other columns.
 */
final class ReshapingTest {
  private static final String FIELDS =
      "'dimensionFieldSpecs':[{'name':'k','dataType':'STRING'},{'name':'j','dataType':'INT'}],"
          + "'metricFieldSpecs':[{'name':'m','dataType':'LONG'},{'name':'n','dataType':'LONG'}]";
  private static final String HOURLY = "'l.mergeType':'rollup','l.roundBucketTimePeriod':'1h'";
  private static final long BUCKET_MS = 30 * 24 * HOUR_MS;
  private static final int TARGET_ROWS = 700;

  private static final List<List<String>> MERGES =
      List.of(
          List.of("'l.mergeType':'concat'", "SELECT * FROM input"),
          List.of("'l.mergeType':'dedup'", "SELECT DISTINCT * FROM input"),
          List.of(HOURLY, "SELECT k, j, sum(m), sum(n), t - t % 3600000 FROM input GROUP BY ALL"));

  private static final List<Sharding> SHARDINGS =
      Arrays.asList(
          null,
          sharded(Sharding.Kind.HASH, List.of("k", "j"), 5),
          sharded(Sharding.Kind.HASH, List.of("k"), null),
          sharded(Sharding.Kind.HASH, List.of(), null),
          sharded(Sharding.Kind.RANGE, List.of("k"), null),
          sharded(Sharding.Kind.RANGE, List.of("j", "k"), null));

  private Merges merges;

  @BeforeEach
  void useFolder(@TempDir Path folder) {
    merges = new Merges(folder);
  }

  private static Sharding sharded(Sharding.Kind kind, List<String> columns, Integer shards) {
    return new Sharding(kind, columns, shards, TARGET_ROWS);
  }

  private static MergeSpec with(MergeSpec spec, Sharding sharding) {
    return spec.with(spec.layout().withSharding(sharding));
  }

  static IntStream seeds() {
    return IntStream.range(0, 2 * MERGES.size() * SHARDINGS.size());
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void shardsAndPartsTogetherHoldDuckDbsAnswer(int seed) throws Exception {
    List<String> merge = MERGES.get(seed % MERGES.size());
    Sharding sharding = SHARDINGS.get(seed / MERGES.size() % SHARDINGS.size());
    int parts = seed < MERGES.size() * SHARDINGS.size() ? 1 : 3;
    MergeSpec spec = with(spec(FIELDS, merge.get(0)), sharding);
    Random random = new Random(seed);
    List<Path> inputs = new ArrayList<>();
    for (int file = 0; file < 3; file++) {
      List<List<Object>> rows = new ArrayList<>();
      for (int row = 0; row < 3000; row++) {
        int key = random.nextInt(200);
        long time = random.nextInt(2) * BUCKET_MS + random.nextInt(4) * HOUR_MS / 2;
        rows.add(row(key == 0 ? null : "k\"" + key, random.nextInt(7) - 3, 1, null, time));
      }
      inputs.add(merges.segment(spec, rows));
    }

    List<Path> outputs = mergeInParts(spec, inputs, parts);

    try (Duck duck = new Duck()) {
      duck.run("CREATE TABLE input AS FROM " + Duck.scan(inputs));
      duck.assertSameRows("FROM " + Duck.scan(outputs), merge.get(1));
      if (sharding == null) {
        assertThat(outputs).hasSize(2 * parts);
      } else {
        checkShards(duck, sharding, outputs);
      }
    }
  }

  /** The key is built as in Druid's {@code Rows.toGroupKey}, and written by Jackson as there. */
  @Test
  void withoutDimensionsARowIsInDruidsShard() throws Exception {
    String fields =
        FIELDS.replace(
            "'dimensionFieldSpecs':[",
            "'dimensionFieldSpecs':[{'name':'z','dataType':'STRING','singleValueField':false},");
    MergeSpec spec = with(spec(fields, HOURLY), sharded(Sharding.Kind.HASH, List.of(), 7));
    List<String> texts = Arrays.asList(null, "", "plain", "a\"b\n", "\u00e9", "x\ud83c\udf47");
    List<List<String>> lists = Arrays.asList(null, List.of("b"), List.of("b", "a", "b"));
    List<List<Object>> rows = new ArrayList<>();
    Map<Long, String> expected = new HashMap<>();
    for (long id = 0; id < 90; id++) {
      String text = texts.get((int) id % 6);
      List<String> list = lists.get((int) id / 6 % 3);
      Integer number = id % 4 == 0 ? null : (int) id - 40;
      rows.add(row(list, text, number, id, null, id * HOUR_MS + 5));
      Map<String, Set<String>> dimensions = new TreeMap<>();
      Optional.ofNullable(list).ifPresent(values -> dimensions.put("z", new TreeSet<>(values)));
      Optional.ofNullable(text).ifPresent(value -> dimensions.put("k", Set.of(value)));
      Optional.ofNullable(number).ifPresent(value -> dimensions.put("j", Set.of("" + value)));
      byte[] key = new ObjectMapper().writeValueAsBytes(List.of(id * HOUR_MS, dimensions));
      expected.put(id, Math.abs(Hashing.murmur3_32_fixed().hashBytes(key).asInt() % 7) + "/7");
    }

    Map<Long, String> shards = new HashMap<>();
    try (Duck duck = new Duck()) {
      for (Path output : mergeInParts(spec, List.of(merges.segment(spec, rows)), 1)) {
        String shard = SegmentReader.open(output).properties().get("shard");
        duck.column("SELECT m FROM '%s'".formatted(output))
            .forEach(id -> shards.put((Long) id, shard));
      }
    }
    assertThat(shards).isEqualTo(expected);
  }

  private static void checkShards(Duck duck, Sharding sharding, List<Path> outputs)
      throws Exception {
    for (Path output : outputs) {
      SegmentReader reader = SegmentReader.open(output);
      if (sharding.shards() == null) {
        assertThat(reader.summary().rows()).isBetween(TARGET_ROWS / 2L, TARGET_ROWS * 3L / 2);
      } else {
        String json = "to_json([list_filter([k], lambda x: x IS NOT NULL), [j::VARCHAR]])";
        assertThat(duck.column("SELECT DISTINCT %s FROM '%s'".formatted(json, output)))
            .map(key -> Hashing.murmur3_32_fixed().hashString((String) key, UTF_8).asInt())
            .map(hash -> Math.abs(hash % 5) + "/5")
            .containsOnly(reader.properties().get("shard"));
      }
    }
    if (sharding.columns().isEmpty()) {
      return;
    }
    String key = String.join(",", sharding.columns()).replace("k", "coalesce(k, '')");
    duck.run(
        "CREATE TABLE keys AS SELECT DISTINCT t // %s AS bucket, row(%s)::VARCHAR AS key, filename,"
                .formatted(BUCKET_MS, key)
            + " dense_rank() OVER (ORDER BY bucket, %s) AS place FROM %s"
                .formatted(key, Duck.scan(outputs)));
    assertThat(duck.rows("SELECT key FROM keys GROUP BY bucket, key HAVING count(*) > 1"))
        .as("keys in two segments")
        .isEmpty();
    if (sharding.kind() == Sharding.Kind.RANGE) {
      assertThat(
              duck.rows(
                  "SELECT filename FROM keys GROUP BY ALL HAVING max(place) - min(place) >= count(*)"))
          .as("segments with gaps in their range")
          .isEmpty();
    }
  }

  /** Each part has another budget, as on unlike minions. */
  private List<Path> mergeInParts(MergeSpec spec, List<Path> inputs, int parts) throws IOException {
    List<Path> outputs = new ArrayList<>();
    MergeReport report = MergeReport.NONE;
    ExecutorService workers = Executors.newFixedThreadPool(2);
    try {
      for (int part = 0; part < parts; part++) {

        Path folder = Files.createTempDirectory(merges.folder(), "part");
        MergeContext context =
            new Context(folder, 1L << (28 - 6 * part), workers, 2, outputs, part, parts);
        MergeSpec sent = MergeSpec.parse(Json.write(spec));
        report = report.plus(MergeEngine.DEFAULT.merge(sent, open(inputs), context));
      }
    } finally {
      workers.shutdown();
    }
    LedgerCheck.verify(spec, ledgers(inputs), ledgers(outputs), report);
    return outputs;
  }

  private record Context(
      Path scratchDir,
      long memoryBudgetBytes,
      ExecutorService workers,
      int parallelism,
      List<Path> outputs,
      int part,
      int parts)
      implements MergeContext {
    @Override
    public void addOutput(Path file) {
      outputs.add(file);
    }
  }

  private static List<SegmentReader> open(List<Path> files) throws IOException {
    List<SegmentReader> readers = new ArrayList<>();
    for (Path file : files) {
      readers.add(SegmentReader.open(file));
    }
    return readers;
  }

  private static List<Ledger> ledgers(List<Path> files) throws IOException {
    return open(files).stream().map(reader -> reader.summary().ledger()).toList();
  }

  @Test
  void aFilterSeesTheRowsBeforeTheyAreRoundedOrErased() throws Exception {
    MergeSpec plain = spec(FIELDS, HOURLY + ",'l.eraseDimensionValues':'j'");
    String filter =
        "{'type':'and','fields':[{'type':'selector','dimension':'j','value':1},{'type':'range','column':'t','matchValueType':'LONG','lower':5}]}";
    MergeSpec spec = plain.with(plain.changes().withFilter(filter.replace('\'', '"')));
    List<List<Object>> rows =
        List.of(
            row("a", 1, 1, 0, 4),
            row("a", 1, 2, 0, 5),
            row("a", 2, 4, 0, 6),
            row("a", null, 8, 0, 7),
            row("a", 1, 16, 0, 8));

    assertThat(select("j, m, t", merges.merge(spec, List.of(merges.segment(spec, rows)))))
        .containsExactly(row(null, 18L, 0L));
  }

  @Test
  void aBorderStartsASegment() throws Exception {
    MergeSpec spec =
        spec(FIELDS, "'l.mergeType':'concat'")
            .with(OutputLayout.ONE_SEGMENT.withBorders(List.of(10L, 20L)));
    List<List<Object>> rows =
        IntStream.of(20, 9, 10, 19).mapToObj(time -> row("a", 1, 1, 1, time)).toList();

    List<Path> outputs = merges.merge(spec, List.of(merges.segment(spec, rows)));

    assertThat(open(outputs)).map(reader -> reader.summary().rows()).containsExactly(1L, 2L, 1L);
    assertThat(select("t", outputs)).containsExactly(row(9L), row(10L), row(19L), row(20L));
  }

  @Test
  void aCountAndASumOfAnotherColumnSurviveRepeatedRollup() throws Exception {
    MergeSpec erasing = spec(FIELDS, HOURLY + ",'l.eraseDimensionValues':'j'");
    MergeSpec spec = Merges.filling(Merges.filling(erasing, "m", "j"), "n", Metric.ONE);
    List<List<Object>> raw = List.of(row("a", 2, null, null, 0), row("a", null, null, null, 1));

    List<Path> once = merges.merge(spec, List.of(merges.segment(spec, raw)));
    List<Path> twice = merges.merge(spec, List.of(once.get(0), merges.segment(spec, raw)));

    assertThat(select("j, m, n", once)).containsExactly(row(null, 2L, 2L));
    assertThat(select("j, m, n", twice)).containsExactly(row(null, 4L, 4L));
  }
}
