package dev.cuvee.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.io.Resources;
import dev.cuvee.format.merge.Aggregation;
import dev.cuvee.format.merge.Loss;
import dev.cuvee.format.merge.MergeSpec;
import dev.cuvee.format.merge.MergeType;
import dev.cuvee.format.merge.Metrics;
import dev.cuvee.format.merge.Receipt;
import dev.cuvee.format.merge.RewriteReport;
import dev.cuvee.format.merge.Sharding;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.schema.FieldRole;
import dev.cuvee.format.schema.LengthLimit;
import dev.cuvee.format.segment.SegmentSummary;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The files in {@code stored-json} are what clusters hold. Add keys to them, but change none. */
final class StoredJsonTest {
  @ParameterizedTest
  @ValueSource(
      classes = {
        SegmentSummary.class,
        Metrics.class,
        Loss.class,
        Receipt.class,
        RewriteReport.class,
        MergeSpec.class
      })
  void aRecordKeepsItsStoredForm(Class<? extends Record> type) throws IOException {
    String stored = stored(type.getSimpleName());

    assertThat(Json.tree(Json.write(Json.readStrict(stored, type)))).isEqualTo(Json.tree(stored));
  }

  @Test
  void aPayloadOfAnEarlierReleaseMeansTheSame() throws IOException {
    assertThat(MergeSpec.parse(stored("flat-payload")))
        .isEqualTo(MergeSpec.parse(stored("MergeSpec")));
  }

  @ParameterizedTest
  @MethodSource("storedConstants")
  void anEnumKeepsItsStoredNames(Enum<?>[] constants, String names) {
    assertThat(constants).extracting(Enum::name).contains(names.split(" "));
  }

  static List<Arguments> storedConstants() {
    return List.of(
        Arguments.of(MergeType.values(), "CONCAT ROLLUP DEDUP"),
        Arguments.of(
            Aggregation.values(),
            "SUM MIN MAX COUNT AVG FIRST_WITH_TIME LAST_WITH_TIME THETA_SKETCH HLL KLL"),
        Arguments.of(
            DataType.values(),
            "INT LONG FLOAT DOUBLE BIG_DECIMAL BOOLEAN TIMESTAMP DATE STRING JSON BYTES"),
        Arguments.of(FieldRole.values(), "DIMENSION METRIC DATE_TIME"),
        Arguments.of(
            LengthLimit.Strategy.values(), "TRIM_LENGTH ERROR SUBSTITUTE_DEFAULT_VALUE NO_ACTION"),
        Arguments.of(Sharding.Kind.values(), "HASH RANGE"));
  }

  @Test
  void aComponentWithoutItsKeyIsNotWritten() {
    record Inner(int forgotten) {}
    record Outer(@JsonProperty("inner") Inner inner) {}

    assertThatThrownBy(() -> Json.write(new Outer(new Inner(1))))
        .hasMessageContaining("needs a @JsonProperty on forgotten");
  }

  private static String stored(String name) throws IOException {
    return Resources.toString(Resources.getResource("stored-json/" + name + ".json"), UTF_8);
  }
}
