package dev.cuvee.it.lake;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.it.iceberg.SparkProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real Spark writes tables and reads them back, and Cuvée compacts them in between. */
@EnabledIfSystemProperty(named = "spark.jars", matches = ".+")
class LakeSparkIT {
  @Nested
  class OnAFolder extends Cases {
    OnAFolder() {
      super(/* inS3= */ false);
    }
  }

  @Nested
  class OnS3 extends Cases {
    OnS3() {
      super(/* inS3= */ true);
    }
  }

  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  abstract static class Cases {
    private static final String COLUMNS =
        "id int, ts timestamp, city string, score float, price decimal(9, 2), tags array<array<string>>, marks map<string, double>, place struct<x: int, note: string>";

    /** Seeded by the id, so each row is the same in every run. */
    private static final String ROW =
"""
cast(id as int) id, timestamp_micros(1709251200000000 + abs(xxhash64(id, 1)) % 172800000000) ts, if(id % 7 = 0, null, concat('é', abs(hash(id, 2)) % 9)) city, \
element_at(array(float('NaN'), float('-0.0'), null, float(hash(id, 3) / 1000)), int(id % 4) + 1) score, cast(hash(id, 4) % 99999 / 100 as decimal(9, 2)) price, \
slice(array(array('a', null), array(), array(string(id))), 1, int(id % 4)) tags, if(id % 5 = 0, null, map('k', double(id), 'n', double('NaN'))) marks, if(id % 3 = 0, null, named_struct('x', int(id), 'note', if(id % 2 = 0, null, 'n'))) place""";

    private static final List<String> CHANGES =
        List.of(
            "alter column id type bigint",
            "alter column score type double",
            "alter column price type decimal(20, 2)",
            "add column extra binary",
            "add partition field bucket(3, id)",
            "write ordered by city desc nulls last, score",
            "write ordered by ts");

    private final boolean inS3;
    private final Lifetime parts = new Lifetime();
    private Lake lake;
    private SparkProcess spark;

    Cases(boolean inS3) {
      this.inS3 = inS3;
    }

    @BeforeAll
    void start(@TempDir Path folder) throws Exception {
      lake = parts.add(new Lake(folder, inS3));
      spark = parts.add(lake.startSpark(folder, SparkProcess.QUICK_START));
    }

    @AfterAll
    void stop() {
      parts.close();
    }

    private void create(String name, int version) throws IOException {
      String mode = version == 1 ? "copy-on-write" : "merge-on-read";
      spark.sql(
          "create table lake.db.%s (%s) using iceberg partitioned by (days(ts)) tblproperties ('format-version' = '%d', 'write.delete.mode' = '%s', 'write.update.mode' = '%4$s')"
              .formatted(name, COLUMNS, version, mode));
    }

    private void append(String name, int firstId, int count) throws IOException {
      spark.sql(
          "insert into lake.db.%s by name select %s from range(%d, %d)"
              .formatted(name, ROW, firstId, firstId + count));
    }

    private List<String> read(String source, String more) throws IOException {
      return spark
          .sql("select to_json(struct(*%s)) from lake.db.%s".formatted(more, source))
          .stream()
          .sorted()
          .toList();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void sparkReadsTheSameRows(int version) throws Exception {
      String name = "random" + version;
      Random random = new Random(version + (inS3 ? 10 : 0));
      List<String> changes = new ArrayList<>(CHANGES);

      Collections.shuffle(changes, random);
      create(name, version);
      for (int step = 0; step < 4; step++) {
        append(name, 300 * step, 300);
        spark.sql(
            random.nextBoolean()
                ? "delete from lake.db.%s where id %% 11 = %d".formatted(name, step)
                : "update lake.db.%s set city = 'moved' where id %% 13 = %d".formatted(name, step));
        spark.sql("alter table lake.db.%s %s".formatted(name, changes.get(step)));
      }
      append(name, 1200, 300);
      append(name, 1500, 300);
      for (String change :
          List.of(
              "add column place.more date",
              "rename column marks to grades",
              "drop column place.note")) {
        spark.sql("alter table lake.db.%s %s".formatted(name, change));
      }
      Rows rows = new Rows(lake.load(name));
      if (version > 1) {
        rows.deleteEqual(rows.files().get(0), "city", Arrays.asList("é1", null));
      }
      String lineage = version == 3 ? ", _row_id, _last_updated_sequence_number" : "";
      List<String> sources =
          Stream.of(
                  "",
                  " where ts >= '2024-03-02 06:00:00'",
                  " where city = 'é3' or city is null",
                  " where isnan(score)",
                  " where score < 0 and price > 100",
                  " where place.x between 100 and 200",
                  " where id = 77",
                  " version as of " + rows.table().currentSnapshot().snapshotId())
              .map(name::concat)
              .toList();
      Map<String, List<String>> before =
          Maps.toMap(sources, source -> Uncheck.get(() -> read(source, lineage)));
      JsonNode result = lake.compact(rows.table());

      assertThat(result.path("notes")).isEmpty();
      assertThat(result.path("filesIn").asInt()).isGreaterThan(3);
      assertThat(rows.table().currentSnapshot().summary()).containsEntry("total-delete-files", "0");
      assertThat(before.get(name)).hasSizeGreaterThan(800);
      for (String source : sources) {
        assertThat(read(source, lineage)).as(source).containsExactlyElementsOf(before.get(source));
      }
    }

    @Test
    void aRollupGivesSparksOwnAnswer() throws Exception {
      spark.sql(
          "create table lake.db.rolled using iceberg partitioned by (days(ts)) as select ts, city, id, price, id as least from (select %s from range(3000))"
              .formatted(ROW));
      List<String> expected =
          spark.sql(
              "select date_trunc('HOUR', ts), city, null, sum(price), min(least) from lake.db.rolled group by 1, 2");
      lake.compact(
          lake.load("rolled"),
          "timeColumn=ts",
          "dimensions=city,id",
          "price.aggregationType=sum",
          "least.aggregationType=min",
          "h.mergeType=rollup",
          "h.bucketTimePeriod=1d",
          "h.roundBucketTimePeriod=1h",
          "h.eraseDimensionValues=id");

      assertThat(spark.sql("select * from lake.db.rolled"))
          .containsExactlyInAnyOrderElementsOf(expected);
    }

    /**
     * Each of Cuvée's commits meets a change of Spark's, and some lose their request or their
     * answer.
     */
    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void sparkWritesMeanwhile(int version) throws Exception {
      String name = "busy" + version;
      create(name, version);
      Set<String> expected = new TreeSet<>();
      AtomicInteger nextId = new AtomicInteger();
      IORunnable appends =
          () -> {
            int first = nextId.getAndAdd(20);
            append(name, first, 20);
            IntStream.range(first, first + 20).forEach(id -> expected.add("" + id));
          };
      IORunnable deletes =
          () -> {
            String id = expected.iterator().next();
            spark.sql("delete from lake.db.%s where id = %s".formatted(name, id));
            expected.remove(id);
          };
      IORunnable compacts =
          () ->
              spark.sql(
                  "call lake.system.rewrite_data_files(table => 'db.%s', options => map('rewrite-all', 'true'))"
                      .formatted(name));
      Random random = new Random(version + (inS3 ? 10 : 0));
      for (IORunnable change : List.of(appends, deletes, compacts)) {
        appends.run();
        appends.run();
        for (IORunnable next : List.of(change, random.nextBoolean() ? deletes : appends)) {
          int fate = random.nextInt(3);
          lake.interferences.add(
              deliver -> {
                next.run();
                if (fate > 0) {
                  deliver.run();
                }
                return fate == 2;
              });
        }
        lake.compact(lake.load(name));
        lake.interferences.clear();

        assertThat(spark.sql("select id from lake.db." + name))
            .containsExactlyInAnyOrderElementsOf(expected);
      }
    }
  }
}
