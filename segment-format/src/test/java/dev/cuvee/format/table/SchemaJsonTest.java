package dev.cuvee.format.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.schema.LengthLimit;
import dev.cuvee.format.schema.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaJsonTest {
  private static SchemaJson read(String properties) {
    return SchemaJson.read(("{'schemaName': 's', " + properties + "}").replace('\'', '"'));
  }

  private static Schema withField(String role, String properties) {
    return read("'%sFieldSpecs': [{'name': 'a', %s}]".formatted(role, properties)).schema();
  }

  @Test
  void whatIsWrittenReadsBackTheSame() {
    Schema schema =
        read("""
            'dimensionFieldSpecs': [
              {'name': 'tags', 'dataType': 'STRING', 'singleValueField': false, 'maxLength': 9},
              {'name': 'zip', 'dataType': 'string', 'defaultNullValue': '007', 'notNull': true}],
            'metricFieldSpecs': [
              {'name': 'price', 'dataType': 'BIG_DECIMAL', 'scale': 2, 'defaultNullValue': 100.50},
              {'name': 'n', 'dataType': 'LONG', 'defaultNullValue': -9223372036854775808}],
            'dateTimeFieldSpecs': [
              {'name': 'day', 'dataType': 'INT', 'format': '1:DAYS:EPOCH', 'granularity': '1:DAYS'}]
            """)
            .schema();

    assertThat(SchemaJson.parse(SchemaJson.write(schema))).isEqualTo(schema);
    assertThat(schema.fields())
        .extracting(FieldSpec::defaultNullValue)
        .containsExactly(null, "007", "100.50", "-9223372036854775808", null);
    assertThat(schema.fields())
        .extracting(field -> field.rules().lengthLimit())
        .startsWith(new LengthLimit(9, LengthLimit.Strategy.TRIM_LENGTH), null);
  }

  @Test
  void aByteOrderMarkIsPassedOver() {
    Schema schema = withField("metric", "'dataType': 'INT'");

    assertThat(SchemaJson.parse("\uFEFF" + SchemaJson.write(schema))).isEqualTo(schema);
  }

  @Test
  void unknownPropertiesAreReported() {
    SchemaJson read =
        read("'x': 1, 'dimensionFieldSpecs': [{'name': 'a', 'dataType': 'INT', 'singleValue': 0}]");

    assertThat(read.unrecognized()).containsOnlyKeys("/x", "/dimensionFieldSpecs/0/singleValue");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          dimension | 'dataType': 'WAT'                          | dimensionFieldSpecs[0].dataType: 'WAT'
          dimension | 'notNull': true                            | dataType: it is required
          dimension | 'dataType': 'INT', 'dataType': 'LONG'      | Duplicate field 'dataType'
          dimension | 'dataType': 'INT', 'defaultNullValue': 'x' | defaultNullValue
          dimension | 'dataType': 'INT', 'virtualColumnProvider': 1 | virtualColumnProvider
          dimension | 'dataType': 'STRING', 'maxLength': 0       | maxLength
          metric    | 'dataType': 'STRING'                       | a metric is a number
          dateTime  | 'dataType': 'LONG'                         | needs a format
          dateTime  | 'dataType': 'LONG', 'format': 'soon'       | dateTimeFieldSpecs[0].format
          """)
  void aBadFieldIsRefusedByName(String role, String properties, String message) {
    assertThatThrownBy(() -> withField(role, properties))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource({"../up", "a b", "a.b", "deleted_segments", "t_OFFLINE"})
  void anUnsafeOrReservedNameIsRefused(String name) {
    assertThatThrownBy(() -> SchemaJson.parse("{\"schemaName\": \"" + name + "\"}"))
        .hasMessageContaining("schemaName: '" + name + "'");
  }

  @ParameterizedTest
  @CsvSource({
    "dimension, INT, LONG, true",
    "dimension, INT, DOUBLE, true",
    "dimension, FLOAT, DOUBLE, true",
    "metric, LONG, DOUBLE, true",
    "dimension, LONG, DOUBLE, false",
    "metric, LONG, INT, false",
    "dimension, INT, STRING, false"
  })
  void aTypeMayOnlyWiden(String role, String from, String to, boolean allowed) {
    Schema before = withField(role, "'dataType': '" + from + "'");
    Schema after = withField(role, "'dataType': '" + to + "'");

    if (allowed) {
      assertThatCode(() -> Evolution.checkSchema(before, after)).doesNotThrowAnyException();
    } else {
      assertThatThrownBy(() -> Evolution.checkSchema(before, after))
          .hasMessageContaining("'a' changes from " + from + " to " + to);
    }
  }
}
