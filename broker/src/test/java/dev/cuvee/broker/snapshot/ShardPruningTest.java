package dev.cuvee.broker.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import dev.cuvee.broker.sql.QueryLimits;
import dev.cuvee.broker.sql.Sandbox;
import dev.cuvee.broker.view.TableView;
import dev.cuvee.proto.HashShard;
import dev.cuvee.proto.SegmentRecord;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ShardPruningTest {
  private static final int SHARDS = 64;

  @TempDir static Path folder;
  private static Sandbox sandbox;

  @BeforeAll
  static void open() throws Exception {
    sandbox = new Sandbox(folder, folder.resolve("spill"), new QueryLimits(128 << 20, 0, 1 << 20));
  }

  @AfterAll
  static void close() throws Exception {
    sandbox.close();
  }

  /** After each query stand the keys whose shards it must read; with none, it reads all. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          from t where s = 'a' and n = 7 | [["a"],["7"]]
          from t x where -7 = x.N and 'it''s' = s and other > 1 | [["it's"],["-7"]]
          from t where s in ('a', 'b') and n = 007 | [["a"],["7"]] [["b"],["7"]]
          from t where s = '' and n = 1 union from t where s = 'b' and n = 2 | [[""],["1"]] [["b"],["2"]]
          from t where s = 'a' |
          from t where s = 'a' or n = 7 |
          from t where not (s = 'a' and n = 7) |
          from t where s not in ('a') and n = 7 |
          from t where s = 7 and n = 7 |
          from t where s = 'a' and n = 7.0 |
          from t where s = 'a' collate nocase and n = 7 |
          from t where s in ('a', null) and n = 7 |
          from t where s = 'a' and n = 7 and other in (select other from t) |
          """)
  void readsOnlyTheShardsOfThePinnedKeys(String sql, String keys) throws Exception {
    List<SegmentRecord> segments =
        IntStream.range(0, SHARDS)
            .mapToObj(
                index ->
                    HashShard.newBuilder()
                        .addAllColumns(List.of("s", "n"))
                        .setIndex(index)
                        .setCount(SHARDS))
            .map(shard -> SegmentRecord.newBuilder().setShard(shard).build())
            .toList();
    List<TableView.Column> columns =
        List.of(
            new TableView.Column("s", "VARCHAR", "NULL"),
            new TableView.Column("n", "INTEGER", "NULL"));

    Set<Integer> skipped =
        ShardPruning.skippable(
            new Snapshot("t", "", "", columns, null, segments, null), sandbox.check(sql).pins());

    if (keys == null) {
      assertThat(skipped).isEmpty();
    } else {
      assertThat(IntStream.range(0, SHARDS).filter(index -> !skipped.contains(index)))
          .hasSameElementsAs(
              Splitter.on(' ')
                  .splitToStream(keys)
                  .map(key -> Hashing.murmur3_32_fixed().hashString(key, UTF_8).asInt())
                  .map(hash -> Math.abs(hash % SHARDS))
                  .toList());
    }
  }
}
