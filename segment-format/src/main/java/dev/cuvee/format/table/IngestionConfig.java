package dev.cuvee.format.table;

import dev.cuvee.format.schema.FieldSpec;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.text.Settings;
import dev.cuvee.format.text.TimeCheck;
import dev.cuvee.format.transform.Enrichment;
import dev.cuvee.format.transform.Flattening;
import dev.cuvee.format.transform.Reshaping;
import dev.cuvee.format.transform.Transforms;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How rows get into a table.
 *
 * @param refresh whether {@code segmentIngestionType} is REFRESH rather than APPEND
 * @param frequency {@code segmentIngestionFrequency}, such as DAILY or HOURLY
 * @param refuseLeadingZeros the fields in which a cell such as 007 is a bad value, not a number
 * @param refuseUnknownColumns whether a column that is neither in the schema nor omitted refuses
 *     its file, where Pinot would leave the column out
 * @param omittedColumns the columns of files that the table is meant not to keep
 * @param currencies the currency sign of each field that may have one; null if undeclared
 */
public record IngestionConfig(
    boolean refresh,
    @Nullable String frequency,
    boolean continueOnError,
    TimeCheck timeCheck,
    Set<String> refuseLeadingZeros,
    boolean refuseUnknownColumns,
    List<String> omittedColumns,
    @Nullable Map<String, String> currencies,
    Reshaping reshaping,
    Transforms transforms) {

  static IngestionConfig read(JsonSection ingestion, JsonSection segments, Schema schema) {
    ingestion.refuse("aggregationConfigs");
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
        readTimeCheck(ingestion),
        Set.copyOf(ingestion.texts("refuseLeadingZeros")),
        ingestion.flag("refuseUnknownColumns", false),
        ingestion.texts("omittedColumns"),
        ingestion.node().has("currencies") ? ingestion.section("currencies").textsByKey() : null,
        readReshaping(ingestion),
        readTransforms(ingestion, schema));
  }

  private static Reshaping readReshaping(JsonSection ingestion) {
    List<Enrichment> before = new ArrayList<>();
    List<Enrichment> after = new ArrayList<>();
    for (JsonSection enricher : ingestion.sections("enrichmentConfigs")) {
      var unused = enricher.require("enricherType", Settings.oneOf("generateColumn"));
      List<Enrichment> step = enricher.flag("preComplexTypeTransform", false) ? before : after;
      enricher
          .section("properties")
          .section("fieldToFunctionMap")
          .textsByKey()
          .forEach((column, function) -> step.add(new Enrichment(column, function)));
    }
    return new Reshaping(
        List.copyOf(before),
        ingestion.has("complexTypeConfig")
            ? readFlattening(ingestion.section("complexTypeConfig"))
            : null,
        List.copyOf(after));
  }

  private static Flattening readFlattening(JsonSection config) {
    return new Flattening(
        config.texts("fieldsToUnnest"),
        config.text("delimiter").orElse("."),
        config
            .get("collectionNotUnnestedToJson", Settings.oneOf(Flattening.ToJson.values()))
            .orElse(Flattening.ToJson.NON_PRIMITIVE),
        config.section("prefixesToRename").textsByKey());
  }

  private static TimeCheck readTimeCheck(JsonSection ingestion) {
    boolean checksRows = ingestion.flag("rowTimeValueCheck", false);
    boolean checksFile = ingestion.flag("segmentTimeValueCheck", true);
    return checksRows ? TimeCheck.EACH_ROW : checksFile ? TimeCheck.WHOLE_FILE : TimeCheck.ANY_YEAR;
  }

  private static Transforms readTransforms(JsonSection ingestion, Schema schema) {
    Map<String, String> functions = new LinkedHashMap<>();
    for (JsonSection transform : ingestion.sections("transformConfigs")) {
      String column = transform.require("columnName", String::strip);
      if (functions.put(column, transform.require("transformFunction", String::strip)) != null) {
        throw transform.invalid("columnName", "'" + column + "' has two transforms");
      }
    }
    for (FieldSpec field : schema.fields()) {
      functions.computeIfAbsent(field.name(), name -> field.rules().transformFunction());
    }
    String filter = ingestion.section("filterConfig").text("filterFunction").orElse("");
    return new Transforms(
        schema.fields().stream().map(FieldSpec::name).toList(), functions, filter);
  }
}
