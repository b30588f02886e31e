package dev.cuvee.ingest.job;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CharMatcher;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Ints;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.Json;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.table.TableNames;
import dev.cuvee.ingest.FileReaders;
import dev.cuvee.ingest.Origin;
import dev.cuvee.ingest.SegmentNames;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a SegmentGenerationAndPushTask tells a minion: the table, and one of its {@code
 * batchConfigMaps}.
 *
 * @param resumeAfter the URI up to which earlier subtasks have dealt with the folder's files
 */
public record FolderJob(
    @JsonProperty("schemaJson") String schemaJson,
    @JsonProperty("tableJson") String tableJson,
    @JsonProperty("configs") Map<String, String> configs,
    @JsonProperty("resumeAfter") @Nullable String resumeAfter) {
  public static final String TASK_TYPE = "SegmentGenerationAndPushTask";
  private static final String FOLDER = "inputDirURI";
  private static final String INCLUDE = "includeFileNamePattern";
  private static final String EXCLUDE = "excludeFileNamePattern";
  private static final String MAX_FILES_KEY = "maxFilesPerSubtask";

  /** Bounds a commit's message and its transaction. */
  private static final int MAX_FILES = 5_000;

  private static final Pattern S3_FOLDER = Pattern.compile("s3a?://(.*?)/*");

  /** These choose Pinot's plug-ins, and where it keeps and pushes what it has built. */
  private static final Pattern WITHOUT_EFFECT =
      Pattern.compile("outputDirURI|overwriteOutput|authToken|(input\\.fs|output\\.fs|push)\\..*");

  /** Refuses settings that would fail on every minion. */
  public static FolderJob of(TableConfig table, Map<String, String> configs) {
    Map<String, String> effective = new TreeMap<>(configs);
    effective.keySet().removeIf(WITHOUT_EFFECT.asMatchPredicate());
    FolderJob job = new FolderJob(SchemaJson.write(table.schema()), table.json(), effective, null);
    var unusedFolder = job.folderUri();
    var unusedLimit = job.maxFiles();
    var unusedSelection = job.selection();
    var unusedBuilder = job.reading().builder(table);
    var unusedNames = job.names(table);
    return job;
  }

  public TableConfig table() {
    return TableConfig.parse(tableJson, SchemaJson.parse(schemaJson));
  }

  /** The same job, for the files after this one; with null, for all of them. */
  public FolderJob resumingAfter(@Nullable String uri) {
    return new FolderJob(schemaJson, tableJson, configs, uri);
  }

  /** The folder, as the config gives it. */
  public String folder() {
    return configs.getOrDefault(FOLDER, "");
  }

  public boolean isInS3() {
    return S3_FOLDER.matcher(folder()).matches();
  }

  public Path localFolder() {
    return FileFinder.localPath(folder(), FOLDER);
  }

  /** What the {@link Origin#uri} of each of its files starts with. It has no final slash. */
  public String folderUri() {
    Matcher s3 = S3_FOLDER.matcher(folder());
    return s3.matches()
        ? "s3://" + s3.group(1)
        : CharMatcher.is('/').trimTrailingFrom(Origin.uriOfFile(localFolder()));
  }

  /** How many files one subtask reads. */
  public int maxFiles() {
    String given = configs.getOrDefault(MAX_FILES_KEY, String.valueOf(MAX_FILES));
    Integer files = Ints.tryParse(given);
    if (files == null || files < 1 || files > MAX_FILES) {
      throw new InvalidInputException(
          "%s is '%s'; use a number from 1 to %d".formatted(MAX_FILES_KEY, given, MAX_FILES));
    }
    return files;
  }

  /** A hash of the schema and the settings that decide which rows a file gives. */
  public String readWith() {
    JsonNode config = Json.tree(tableJson);
    JsonNode ingestion = config.path("ingestionConfig");
    if (ingestion instanceof ObjectNode section) {
      section.remove("batchIngestionConfig");
    }
    BatchConfig reading = reading();
    String all =
        String.join(
            "\n",
            schemaJson,
            config.at("/segmentsConfig/timeColumnName").toString(),
            ingestion.isEmpty() ? "" : ingestion.toString(),
            config.at(FileReaders.STORED_AT).toString(),
            reading.format(),
            new TreeMap<>(reading.readerSettings()).toString());
    return Hashing.sha256().hashString(all, StandardCharsets.UTF_8).toString().substring(0, 16);
  }

  /** Which of the folder's files to load. */
  public PathMatcher selection() {
    PathMatcher included = FileFinder.matcher(INCLUDE, configs.get(INCLUDE), true);
    PathMatcher excluded = FileFinder.matcher(EXCLUDE, configs.get(EXCLUDE), false);
    return file -> included.matches(file) && !excluded.matches(file);
  }

  public BatchConfig reading() {
    Map<String, String> rest = new HashMap<>(configs);
    rest.keySet().removeAll(Set.of(FOLDER, INCLUDE, EXCLUDE, MAX_FILES_KEY));
    return BatchConfig.of("batch config key", rest);
  }

  public SegmentNames names(TableConfig table) {
    return reading().names(table, TableNames.typed(table.name()), "");
  }
}
