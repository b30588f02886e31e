package dev.cuvee.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cuvee.format.time.TimeRange;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SegmentNamesTest {
  private static final String HOURS = "'dataType':'INT','format':'EPOCH|HOURS'";
  private static final String TEXT =
      "'dataType':'STRING','format':'SIMPLE_DATE_FORMAT|yyyy/MM/dd HH:mm'";

  private static String name(String time, String batch, String type, Map<String, String> configs) {
    var table =
        Loader.table(
            "'dateTimeFieldSpecs':[{'name':'ts','granularity':'HOURS'," + time + "}]",
            "'batchIngestionConfig':{" + batch + "}");
    return new SegmentNames(table, type, configs, "t_OFFLINE", "")
        .name("/in/eu/day1.csv", new TimeRange(1_709_251_200_000L, 1_709_341_200_000L), 3);
  }

  @Test
  void simpleNamesShowTimesAsTheyAreStored() {
    assertThat(name(HOURS, "", null, Map.of())).isEqualTo("t_OFFLINE_474792_474817_3");
    assertThat(name(TEXT, "", "simple", Map.of()))
        .isEqualTo("t_OFFLINE_2024-03-01-00-00_2024-03-02-01-00_3");
    var configs = Map.of("segment.name.postfix", "eu", "exclude.time.in.segment.name", "true");
    assertThat(name(HOURS, "", "simple", configs)).isEqualTo("t_OFFLINE_eu_3");
  }

  @Test
  void textTimesGiveDates() {
    assertThat(name(TEXT, "", null, Map.of())).isEqualTo("t_OFFLINE_2024-03-01_2024-03-02_3");
    var configs = Map.of("segment.name.prefix", "p", "exclude.sequence.id", "true");
    assertThat(name(TEXT, "'segmentIngestionFrequency':'HOURLY'", null, configs))
        .isEqualTo("p_2024-03-01-00_2024-03-02-01");
    assertThat(name(TEXT, "'segmentIngestionType':'REFRESH'", null, Map.of()))
        .isEqualTo("t_OFFLINE_3");
  }

  @Test
  void aTemplateIsFilledFromThePath() {
    var configs =
        Map.of(
            "file.path.pattern", ".*/(\\w+)/(\\w+)\\.csv",
            "segment.name.template", "${filePathPattern:\\2}-${filePathPattern:\\1}");
    assertThat(name(HOURS, "", "inputFile", configs)).isEqualTo("day1-eu");
  }

  @Test
  void aNameCannotBeAPath() {
    assertThat(name(HOURS, "", "fixed", Map.of("segment.name", "s 1"))).isEqualTo("s 1");
    assertThatThrownBy(() -> name(HOURS, "", "fixed", Map.of("segment.name", "../s1")))
        .hasMessageContaining("cannot name a segment");
  }
}
