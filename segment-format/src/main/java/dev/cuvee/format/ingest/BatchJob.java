package dev.cuvee.format.ingest;

import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.format.table.TableNames;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * What a SegmentGenerationAndPushTask tells a minion: the table, and one of its {@code
 * batchConfigMaps}. {@link dev.cuvee.format.Json} reads and writes it.
 */
public record BatchJob(String schemaJson, String tableJson, Map<String, String> configs) {
  public static final String TASK_TYPE = "SegmentGenerationAndPushTask";
  private static final String FOLDER = "inputDirURI";
  private static final String INCLUDE = "includeFileNamePattern";
  private static final String EXCLUDE = "excludeFileNamePattern";

  /** These choose Pinot's plug-ins, and where it keeps and pushes what it has built. */
  private static final Pattern WITHOUT_EFFECT =
      Pattern.compile("outputDirURI|overwriteOutput|authToken|(input\\.fs|output\\.fs|push)\\..*");

  /** Refuses settings that would fail on every minion. */
  public static BatchJob of(TableConfig table, Map<String, String> configs) {
    Map<String, String> effective = new TreeMap<>(configs);
    effective.keySet().removeIf(WITHOUT_EFFECT.asMatchPredicate());
    BatchJob job = new BatchJob(SchemaJson.write(table.schema()), table.json(), effective);
    var unusedFolder = job.folder();
    var unusedSelection = job.selection();
    var unusedBuilder = job.reading().builder(table);
    var unusedNames = job.names(table);
    return job;
  }

  public TableConfig table() {
    return TableConfig.parse(tableJson, SchemaJson.parse(schemaJson));
  }

  public Path folder() {
    return FileFinder.localPath(configs.getOrDefault(FOLDER, ""), FOLDER);
  }

  /** Which of the folder's files to load. */
  public PathMatcher selection() {
    PathMatcher included = FileFinder.matcher(INCLUDE, configs.get(INCLUDE), true);
    PathMatcher excluded = FileFinder.matcher(EXCLUDE, configs.get(EXCLUDE), false);
    return file -> included.matches(file) && !excluded.matches(file);
  }

  public BatchConfig reading() {
    Map<String, String> rest = new HashMap<>(configs);
    rest.keySet().removeAll(Set.of(FOLDER, INCLUDE, EXCLUDE));
    return BatchConfig.of("batch config key", rest);
  }

  public SegmentNames names(TableConfig table) {
    return reading().names(table, TableNames.typed(table.name()), "");
  }
}
