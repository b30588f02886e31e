package dev.cuvee.format.table;

import org.jspecify.annotations.Nullable;

/**
 * How rows get into a table.
 *
 * @param refresh whether {@code segmentIngestionType} is REFRESH rather than APPEND
 * @param frequency {@code segmentIngestionFrequency}, such as DAILY or HOURLY
 */
public record IngestionConfig(
    boolean refresh,
    @Nullable String frequency,
    boolean continueOnError,
    boolean rowTimeValueCheck,
    boolean segmentTimeValueCheck) {

  static IngestionConfig read(JsonSection ingestion, JsonSection segments) {
    ingestion.refuse("transformConfigs");
    ingestion.refuse("filterConfig");
    ingestion.refuse("enrichmentConfigs");
    ingestion.refuse("aggregationConfigs");
    ingestion.refuse("complexTypeConfig");
    ingestion.refuse("schemaConformingTransformerConfig");
    ingestion.refuse("streamIngestionConfig");
    ingestion.accept(
        """
        retryOnSegmentBuildPrecheckFailure ingestionExceptionLogRateLimitPerMin
        maxConsecutiveRecordFetchFailuresAllowed
        """);
    JsonSection batch = ingestion.section("batchIngestionConfig");
    batch.accept("batchConfigMaps consistentDataPush");
    var types = Settings.oneOf("APPEND", "REFRESH");
    String olderType = segments.get("segmentPushType", types).orElse("APPEND");
    String olderFrequency = segments.text("segmentPushFrequency").orElse(null);
    return new IngestionConfig(
        batch.get("segmentIngestionType", types).orElse(olderType).equals("REFRESH"),
        batch.text("segmentIngestionFrequency").orElse(olderFrequency),
        ingestion.flag("continueOnError", false),
        ingestion.flag("rowTimeValueCheck", false),
        ingestion.flag("segmentTimeValueCheck", true));
  }
}
