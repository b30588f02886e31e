package dev.cuvee.controller.work.compaction;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.Hashing;
import dev.cuvee.controller.state.catalog.DefinitionWriter;
import dev.cuvee.controller.state.catalog.TableMetrics;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.Transaction;
import dev.cuvee.format.Json;
import dev.cuvee.format.merge.Sharding;
import dev.cuvee.format.schema.Schema;
import dev.cuvee.format.table.JsonSection;
import dev.cuvee.format.text.Settings;
import dev.cuvee.proto.SegmentRecord;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The shape that a compaction gives rows, whichever table and interval they are in. */
public final class CompactionSpec {
  private static final String SEGMENT_GRANULARITY = "segmentGranularity";

  /**
   * All that the segments depend on; a null keeps things as they are. Its JSON is hashed into the
   * stored fingerprints, so a later setting must be absent from it while it has its default.
   */
  record Shape(
      @JsonProperty("segmentGranularity") @Nullable Granularity segmentGranularity,
      @JsonProperty("queryGranularity") @Nullable Granularity queryGranularity,
      @JsonProperty("rollup") @Nullable Boolean rollup,
      @JsonProperty("dimensions") Dimensions dimensions,
      @JsonProperty("metrics") @Nullable List<Aggregator> metrics,
      @JsonProperty("filter") @Nullable String filter,
      @JsonProperty("sharding") @Nullable Sharding sharding,
      @JsonProperty("maxRowsPerSegment") long maxRowsPerSegment) {}

  private final Shape shape;
  private final Tuning tuning;
  private final String fingerprint;

  private CompactionSpec(Shape shape, Tuning tuning) {
    this.shape = shape;
    this.tuning = tuning;
    this.fingerprint = Hashing.murmur3_128().hashString(Json.write(shape), UTF_8).toString();
  }

  /** Reads a task, or the config of an automatic compaction. */
  public static CompactionSpec parse(JsonSection root, boolean automatic) {
    JsonSection granularities = root.section("granularitySpec");
    Tuning tuning = Tuning.read(root.section("tuningConfig"), automatic);
    JsonSection transform = root.section("transformSpec");
    transform.refuse("transforms");
    root.refuse("projections");
    boolean legacy = root.has("dimensions") && !root.has("dimensionsSpec");
    String dimensionsKey = legacy ? "dimensions" : "dimensionsSpec";
    Shape shape =
        new Shape(
            segmentGranularity(root, granularities),
            Granularity.read(granularities, "queryGranularity")
                .filter(granularity -> !granularity.equals(Granularity.NONE))
                .orElse(null),
            granularities.get("rollup", Settings::trueOrFalse).orElse(null),
            Dimensions.read(
                root.node().path(dimensionsKey).isArray() && legacy
                    ? root
                    : root.section(dimensionsKey)),
            root.has("metricsSpec") ? metrics(root) : null,
            transform.has("filter")
                ? withSortedKeys(transform.node().path("filter")).toString()
                : null,
            tuning.sharding(),
            tuning.maxRowsPerSegment());
    return new CompactionSpec(shape, tuning);
  }

  private static @Nullable Granularity segmentGranularity(JsonSection root, JsonSection spec) {
    Optional<Granularity> legacy = Granularity.read(root, SEGMENT_GRANULARITY);
    Optional<Granularity> given = Granularity.read(spec, SEGMENT_GRANULARITY);
    if (legacy.isPresent() && root.has("granularitySpec") && !legacy.equals(given)) {
      throw root.invalid(SEGMENT_GRANULARITY, "it conflicts with that of granularitySpec");
    }
    Granularity granularity = given.or(() -> legacy).orElse(null);
    if (Granularity.NONE.equals(granularity)) {
      throw spec.invalid(SEGMENT_GRANULARITY, "none would make a segment for each millisecond");
    }
    return granularity;
  }

  private static List<Aggregator> metrics(JsonSection root) {
    List<Aggregator> metrics =
        root.sections("metricsSpec").stream()
            .map(Aggregator::read)
            .sorted(Comparator.comparing(Aggregator::name))
            .toList();
    Set<String> names = new HashSet<>();
    for (Aggregator metric : metrics) {
      if (!names.add(metric.name())) {
        throw metric.invalid("is listed twice");
      }
    }
    return metrics;
  }

  private static JsonNode withSortedKeys(JsonNode node) {
    if (node.isArray()) {
      return JsonNodeFactory.instance
          .arrayNode()
          .addAll(node.valueStream().map(CompactionSpec::withSortedKeys).toList());
    }
    ObjectNode sorted = JsonNodeFactory.instance.objectNode();
    node.propertyStream()
        .sorted(Map.Entry.comparingByKey())
        .forEach(entry -> sorted.set(entry.getKey(), withSortedKeys(entry.getValue())));
    return node.isObject() ? sorted : node;
  }

  /** Throws {@link dev.cuvee.format.InvalidInputException} if it does not suit the table. */
  public void checkAgainst(TableSnapshot table) {
    new MergeSpecs(this, table).check();
  }

  /** Adds the metrics that the spec defines to the table, unless its rows contradict them. */
  public void addMetrics(Transaction tx, String tableName) {
    TableSnapshot table = tx.table(tableName);
    MergeSpecs specs = new MergeSpecs(this, table);
    Schema withNewMetrics = specs.checkAgainstRows();
    if (!withNewMetrics.equals(table.schema())) {
      new DefinitionWriter(tx).putSchema(withNewMetrics);
    }
    TableMetrics.put(tx, tableName, specs.metrics());
  }

  /** Differs between specs that shape rows differently. */
  public String fingerprint() {
    return fingerprint;
  }

  /** Whether all of the segment's rows have been through this spec, and no other since. */
  public boolean hasShaped(SegmentRecord segment) {
    return segment.getCompaction().getFingerprint().equals(fingerprint);
  }

  public Optional<Granularity> segmentGranularity() {
    return Optional.ofNullable(shape.segmentGranularity());
  }

  Shape shape() {
    return shape;
  }

  Tuning tuning() {
    return tuning;
  }
}
