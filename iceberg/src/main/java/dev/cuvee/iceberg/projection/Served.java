package dev.cuvee.iceberg.projection;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Suppliers;
import java.time.Instant;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.JsonUtil;

/** A stored metadata file. It is kept as text, which is far smaller than the parsed form. */
public final class Served {
  static final String SUFFIX = ".gz.metadata.json";

  private final String location;
  private final String json;
  private final Supplier<String> vectorizedJson = Suppliers.memoize(this::allowVectorizing);

  private Served(String location, TableMetadata metadata) {
    this.location = location;
    json = TableMetadataParser.toJson(metadata);
  }

  static Served read(StoreIO io, String file) {
    return new Served(io.locationOf(file), TableMetadataParser.read(io, io.locationOf(file)));
  }

  static Served write(Draft draft, Instant now) {
    String location =
        draft.metadataFileLocation(now.toEpochMilli() + "_" + UUID.randomUUID() + SUFFIX);
    TableMetadataParser.write(draft.current(), draft.io().newOutputFile(location));
    return new Served(location, draft.current());
  }

  public String location() {
    return location;
  }

  /**
   * The metadata for one reader.
   *
   * @param vectorizes whether its vectorized reader knows our encodings. The stored metadata turns
   *     that reader off, since Iceberg 1.10's fails on our strings
   * @param currentOnly leave out the older snapshots
   */
  public String json(boolean vectorizes, boolean currentOnly) {
    String all = vectorizes ? vectorizedJson.get() : json;
    return currentOnly
        ? TableMetadataParser.toJson(
            TableMetadata.buildFrom(TableMetadataParser.fromJson(all))
                .suppressHistoricalSnapshots()
                .build())
        : all;
  }

  private String allowVectorizing() {
    ObjectNode metadata = JsonUtil.parse(json, ObjectNode.class::cast);
    metadata.withObjectProperty("properties").remove(TableProperties.PARQUET_VECTORIZATION_ENABLED);
    return metadata.toString();
  }

  String file() {
    return StoreIO.nameOf(location);
  }

  TableMetadata parse() {
    return TableMetadataParser.fromJson(json);
  }
}
