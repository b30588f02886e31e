package dev.cuvee.format.partition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class PartitionFunctionTest {
  /** The Murmur rows are Pinot's own results; the FNV rows, those of the FNV specification. */
  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          Murmur, , a, -1563381124, 4
          Murmur, , 42, 417700972, 4
          murmur2, , foobar, -790332482, 6
          Murmur3, , a, 1009084850, 2
          Murmur3, x86_32, 42, -1135041482, 6
          Murmur3, , foobar, -1530604355, 5
          Murmur3, x64_32, a, -1127638319, 1
          Murmur3, x64_32, 42, -700208339, 5
          Murmur3, x64_32, foobar, 1124693915, 3
          FNV, , a, -468965076, 4
          FNV, fnv1_32, a, 84696446, 6
          FNV, fnv1a_64, a, -2046694260, 4
          HashCode, , polygenelubricants, -2147483648, 0
          HashCode, , partition, -1799810326, 6
          ByteArray, , a, 128, 0
          Modulo, , -3, -3, 5
          """)
  void hashesAsPinotDoes(String name, String variant, String value, int hash, int partition) {
    Map<String, String> config = new HashMap<>();
    config.put("variant", variant == null ? "" : variant);
    assertThat(PartitionFunction.of(name, 8, config).partition(value)).isEqualTo(partition);

    config.put("partitionIdNormalizer", "NO_OP");
    assertThat(PartitionFunction.of(name, 8, config).partition(value)).isEqualTo(hash);
  }

  @Test
  void hashesRawBytesWhenAsked() {
    assertThat(PartitionFunction.of("Murmur", 8, Map.of("useRawBytes", "true")).partition("61"))
        .isEqualTo(4);
  }

  @Test
  void listedValuesCountFromOne() {
    Map<String, String> config = Map.of("columnValues", "de|us", "columnValuesDelimiter", "|");
    PartitionFunction function = PartitionFunction.of("BoundedColumnValue", 3, config);

    assertThat(function.partition("US")).isEqualTo(2);
    assertThat(function.partition("fr")).isZero();
    assertThatThrownBy(() -> PartitionFunction.of("BoundedColumnValue", 2, config))
        .hasMessageContaining("numPartitions");
  }
}
