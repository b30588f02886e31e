package dev.cuvee.it.iceberg;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Spark 4.1 with Iceberg 1.12. */
@EnabledIfSystemProperty(named = "spark.jars", matches = ".+")
class CurrentSparkIT {
  @Nested
  class OnAFolder extends SparkCases {
    OnAFolder() {
      super("4.1", /* inS3= */ false);
    }
  }

  @Nested
  class OnS3 extends SparkCases {
    OnS3() {
      super("4.1", /* inS3= */ true);
    }
  }
}
