package dev.cuvee.controller.work.compaction;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.format.table.JsonSection;
import org.junit.jupiter.api.Test;

final class CompactionSpecTest {
  /** Segments store the fingerprint. If it changed, every table would be compacted again. */
  @Test
  void theFingerprintIsThatOfEarlierReleases() {
    String json =
        """
        {"granularitySpec": {"segmentGranularity": "day", "queryGranularity": "hour", "rollup": true},
         "dimensionsSpec": {"dimensions": ["k"]},
         "metricsSpec": [{"type": "count", "name": "n"},
                         {"type": "thetaSketch", "name": "users", "fieldName": "j", "size": 64}],
         "transformSpec": {"filter": {"type": "true"}},
         "tuningConfig": {"forceGuaranteedRollup": true,
                          "partitionsSpec": {"type": "hashed", "numShards": 3}}}
        """;

    assertThat(CompactionSpec.parse(JsonSection.parse(json, "spec"), false).fingerprint())
        .isEqualTo("0e9a1a4d545f9218f85c08cb39a43772");
  }
}
