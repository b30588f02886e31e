package dev.cuvee.it.iceberg;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Spark 3.5 with Iceberg 1.10. */
@EnabledIfSystemProperty(named = "spark.jars", matches = ".+")
class OlderSparkIT {
  @Nested
  class OnAFolder extends SparkCases {
    OnAFolder() {
      super("3.5", /* inS3= */ false);
    }
  }

  @Nested
  class OnS3 extends SparkCases {
    OnS3() {
      super("3.5", /* inS3= */ true);
    }
  }
}
