package dev.cuvee.cli.job;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.table.TableNames;
import dev.cuvee.ingest.job.FileFinder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A job spec under Pinot's keys. Those that only choose Pinot's plug-ins have no effect. */
@JsonIgnoreProperties({"executionFrameworkSpec", "pinotFSSpecs", "tlsSpec"})
record JobSpec(
    @Nullable String jobType,
    @Nullable String inputDirURI,
    @Nullable Boolean searchRecursively,
    @Nullable String includeFileNamePattern,
    @Nullable String excludeFileNamePattern,
    @Nullable String outputDirURI,
    boolean overwriteOutput,
    boolean cleanUpOutputDir,
    int segmentCreationJobParallelism,
    boolean failOnEmptySegment,
    @Nullable ReaderSpec recordReaderSpec,
    @Nullable TableSpec tableSpec,
    @Nullable NameSpec segmentNameGeneratorSpec,
    @Nullable List<ClusterSpec> pinotClusterSpecs,
    @Nullable String authToken,
    @Nullable PushSpec pushJobSpec) {

  @JsonIgnoreProperties({"className", "configClassName"})
  record ReaderSpec(@Nullable String dataFormat, @Nullable Map<String, String> configs) {}

  record TableSpec(
      @Nullable String tableName, @Nullable String schemaURI, @Nullable String tableConfigURI) {}

  record NameSpec(@Nullable String type, @Nullable Map<String, String> configs) {}

  record ClusterSpec(@Nullable String controllerURI) {}

  @JsonIgnoreProperties({
    "pushParallelism",
    "segmentUriPrefix",
    "segmentUriSuffix",
    "copyToDeepStoreForMetadataPush",
    "preferMetadataTarGz",
    "batchSegmentUpload",
    "segmentMetadataGenerationParallelism"
  })
  record PushSpec(
      int pushAttempts,
      @Nullable Long pushRetryIntervalMillis,
      @Nullable String pushFileNamePattern) {}

  JobType type() {
    return JobType.parse(required(jobType, "jobType"));
  }

  Path inputRoot() {
    return localPath(inputDirURI, "inputDirURI");
  }

  TableSpec table() {
    return required(tableSpec, "tableSpec");
  }

  String tableName() {
    return TableNames.raw(required(table().tableName(), "tableSpec.tableName"));
  }

  PushSpec push() {
    return Objects.requireNonNullElse(pushJobSpec, new PushSpec(1, null, null));
  }

  List<String> controllerUrls() {
    return Objects.requireNonNullElse(pinotClusterSpecs, List.<ClusterSpec>of()).stream()
        .map(cluster -> required(cluster.controllerURI(), "pinotClusterSpecs.controllerURI"))
        .toList();
  }

  static <T> T required(@Nullable T value, String key) {
    if (value == null) {
      throw new InvalidInputException("the job spec has no " + key);
    }
    return value;
  }

  static Path localPath(@Nullable String value, String key) {
    return FileFinder.localPath(required(value, key), key);
  }
}
