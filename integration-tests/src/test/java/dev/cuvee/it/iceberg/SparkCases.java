package dev.cuvee.it.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** What only Spark can show, beside the cases of every reader. {@code .ci/spark} runs them. */
abstract class SparkCases extends ReaderCases {
  private final String sparkLine;
  private final boolean inS3;
  private SparkReader spark;

  SparkCases(String sparkLine, boolean inS3) {
    this.sparkLine = sparkLine;
    this.inS3 = inS3;
  }

  @Override
  boolean inS3() {
    return inS3;
  }

  @Override
  TableReader openReader() throws IOException {
    spark = new SparkReader(sparkLine, cluster);
    return spark;
  }

  @Test
  @Order(4)
  void theGuidesQueryGivesTheAnswersOfTheLoadedRows() throws IOException {
    Matcher query =
        Pattern.compile("```sql\\n(SELECT[^`]*row_count[^`]*)```")
            .matcher(Files.readString(Path.of("docs/iceberg.md")));
    assertThat(query.find()).isTrue();
    String sql =
        query
            .group(1)
            .replace('\n', ' ')
            .replace("logs", "rolled")
            .replace("latency_ms_max", "n_max_")
            .replace("latency_ms", "n");
    assertThat(spark.sql(sql)).containsExactly("5|4.0|1|8");
  }

  /** Spark takes these from the manifests, and opens no file. */
  @Test
  @Order(5)
  void boundsAndCountsAreExact() throws IOException {
    assertThat(
            spark.sql(
                "select unix_micros(a), unix_micros(b), c from (select min(ts) a, max(ts) b, count(*) c from cuvee.default.types)"))
        .isEqualTo(
            cluster.query(
                "select epoch_us(min(ts)) || '|' || epoch_us(max(ts)) || '|' || count(*) from types"));
    assertThat(spark.sql("select count(one_int), max(one_int) from cuvee.default.types"))
        .containsExactly("144|37");
  }

  @Test
  @Order(6)
  void tablesAndSnapshotsAreListedAndWritesAreRefused() throws IOException {
    assertThat(spark.sql("show tables in cuvee.default"))
        .containsExactly("default|rolled|false", "default|types|false");
    assertThat(
            spark.sql("select operation from cuvee.default.rolled.snapshots order by committed_at"))
        .containsExactly("append", "append", "overwrite");
    for (String write :
        List.of(
            "drop table cuvee.default.rolled",
            "delete from cuvee.default.rolled",
            "create table cuvee.default.more (a int)")) {
      assertThatThrownBy(() -> spark.sql(write), write).isInstanceOf(IOException.class);
    }
    assertThat(spark.sql("select count(*) from cuvee.default.rolled")).containsExactly("3");
  }
}
