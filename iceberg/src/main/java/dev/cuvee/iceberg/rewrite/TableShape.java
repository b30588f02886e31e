package dev.cuvee.iceberg.rewrite;

import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import com.google.protobuf.ByteString;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.page.PageStyle;
import dev.cuvee.format.text.Settings;
import dev.cuvee.iceberg.leaves.LeafSchema;
import dev.cuvee.iceberg.leaves.StoredValues;
import dev.cuvee.iceberg.leaves.UnsupportedException;
import dev.cuvee.proto.LakeTable;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.SortField;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.SortOrderParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.transforms.UnknownTransform;
import org.apache.iceberg.util.LocationUtil;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.parquet.format.CompressionCodec;
import org.jspecify.annotations.Nullable;

/** How a table wants its files written. */
public final class TableShape {
  private static final Pattern PROPERTIES =
      Pattern.compile(
          "write\\.(data\\.path|object-storage\\.(enabled|partitioned-paths)|target-file-size-bytes|parquet\\.compression-\\w+|metadata\\.metrics\\..+)|schema\\.name-mapping\\.default");

  /** The level that Iceberg's own writers use unless the table names one. */
  private static final int ZSTD_LEVEL = 3;

  final Schema schema;
  final PartitionSpec spec;
  final SortOrder order;
  final @Nullable NameMapping names;
  final PageStyle style;
  final boolean hasRowLineage;
  private final String location;
  private final Map<String, String> properties;

  /**
   * Throws {@link UnsupportedException} if the table's files cannot be written as it wants them.
   */
  public TableShape(LakeTable table) {
    location = table.getLocation();
    properties = table.getPropertiesMap();
    schema = SchemaParser.fromJson(table.getSchemaJson());
    spec = PartitionSpecParser.fromJson(schema, table.getSpecJson());
    order = SortOrderParser.fromJson(schema, table.getSortOrderJson());
    hasRowLineage = table.getHasRowLineage();
    names =
        Optional.ofNullable(properties.get(TableProperties.DEFAULT_NAME_MAPPING))
            .map(NameMappingParser::fromJson)
            .orElse(null);
    style = styleOf(new Settings(properties));
    var unused = new LeafSchema(schema);
    if (Stream.concat(
            spec.fields().stream().map(PartitionField::transform),
            order.fields().stream().map(SortField::transform))
        .anyMatch(UnknownTransform.class::isInstance)) {
      throw new UnsupportedException("Its partition spec or sort order has an unknown transform");
    }
  }

  /** Takes only the properties that a writer needs, since others may name classes to load. */
  public static LakeTable describe(Table table) {
    Map<String, String> properties =
        new HashMap<>(Maps.filterKeys(table.properties(), PROPERTIES.asMatchPredicate()::test));
    if (properties.containsKey(TableProperties.WRITE_DATA_LOCATION)) {
      // Outside the table's folder, Iceberg needs Hadoop to lay out hashed paths.
      properties.remove(TableProperties.OBJECT_STORE_ENABLED);
    }
    return LakeTable.newBuilder()
        .setSchemaJson(SchemaParser.toJson(table.schema()))
        .setSpecJson(PartitionSpecParser.toJson(table.spec()))
        .setSortOrderJson(SortOrderParser.toJson(table.sortOrder()))
        .setLocation(table.location())
        .setHasRowLineage(TableUtil.supportsRowLineage(table))
        .putAllProperties(properties)
        .build();
  }

  /** A table without the property is from before Iceberg 1.4, whose default was gzip. */
  private static PageStyle styleOf(Settings settings) {
    String name = settings.get(TableProperties.PARQUET_COMPRESSION).orElse("gzip");
    CompressionCodec codec =
        switch (Ascii.toLowerCase(name)) {
          case "zstd" -> CompressionCodec.ZSTD;
          case "snappy" -> CompressionCodec.SNAPPY;
          case "gzip" -> CompressionCodec.GZIP;
          case "uncompressed" -> CompressionCodec.UNCOMPRESSED;
          default -> throw new UnsupportedException("It wants its files compressed with " + name);
        };
    int level =
        settings
            .get(TableProperties.PARQUET_COMPRESSION_LEVEL, Settings.between(-7, 22))
            .orElse(ZSTD_LEVEL);
    return new PageStyle(codec, level, /* usesDeltas= */ false);
  }

  public long targetBytes() {
    return targetBytes(properties);
  }

  public static long targetBytes(Map<String, String> properties) {
    return PropertyUtil.propertyAsLong(
        properties,
        TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
        TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT);
  }

  /** The folder below which every new data file lies. */
  public String dataFolder() {
    return LocationUtil.stripTrailingSlash(
            properties.getOrDefault(TableProperties.WRITE_DATA_LOCATION, location))
        + "/";
  }

  /** Refuses a location that is not one for this attempt's files. */
  public void checkIsOutputOf(String attempt, String file) {
    if (!file.startsWith(dataFolder())
        || file.contains("/../")
        || !OutputNames.attemptOf(file).equals(Optional.of(attempt))) {
      throw new InvalidInputException(file + " is not a place for this attempt's outputs");
    }
  }

  String locationOf(Map<Integer, ByteString> partition, String name) {
    LocationProvider places = LocationProviders.locationsFor(location, properties);
    return spec.isUnpartitioned()
        ? places.newDataLocation(name)
        : places.newDataLocation(spec, StoredValues.toPartition(spec, partition), name);
  }

  MetricsConfig metrics(Schema written) {
    return MetricsConfig.from(properties, written, order);
  }

  /** The columns of a file whose rows keep their identity. */
  LeafSchema withLineage() {
    return new LeafSchema(hasRowLineage ? MetadataColumns.schemaWithRowLineage(schema) : schema);
  }
}
