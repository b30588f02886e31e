package dev.cuvee.minion;

import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.MemoryBudget;
import dev.cuvee.minion.load.AllowedFolders;
import dev.cuvee.proto.client.Cluster;
import dev.cuvee.proto.security.Security;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * A minion's settings.
 *
 * @param instance its name in listings. One that restarts under the same name gives up its old work
 *     at once, even if the controller has restarted too.
 * @param tags the work that it takes; with none, that of the tables which ask for no tag
 * @param slots how many subtasks run at once
 * @param threads how many threads they share
 * @param memoryBytes how much of the memory budget they share, in equal parts
 * @param scratchDir where their folders are made
 * @param inputFolders where a task may read input files
 */
public record MinionConfig(
    Cluster cluster,
    String instance,
    List<String> tags,
    int slots,
    int threads,
    long memoryBytes,
    Path scratchDir,
    AllowedFolders inputFolders) {

  /**
   * Reads {@code pinot.minion.instance.id}, {@code dataDir}, {@code minion.tags}, {@code
   * minion.slots}, {@code minion.threads}, {@code minion.memory.mb} and {@code
   * minion.ingestion.allowedDirs}. All have defaults.
   */
  public static MinionConfig from(
      String zkAddress, String clusterName, Map<String, String> properties) {
    int threads = count(properties, "minion.threads", Runtime.getRuntime().availableProcessors());
    int budgetMb = (int) (MemoryBudget.PROCESS.totalBytes() >> 20);
    String anonymous = "Minion_" + UUID.randomUUID().toString().substring(0, 8);
    return new MinionConfig(
        new Cluster(zkAddress, clusterName, Security.from(properties)),
        text(properties, "pinot.minion.instance.id", anonymous),
        list(properties, "minion.tags"),
        // Each subtask can use all threads. A second slot keeps them busy while one transfers.
        count(properties, "minion.slots", Math.max(2, threads / 4)),
        threads,
        (long) Math.min(budgetMb, count(properties, "minion.memory.mb", budgetMb)) << 20,
        Path.of(text(properties, "dataDir", System.getProperty("java.io.tmpdir"))),
        new AllowedFolders(list(properties, AllowedFolders.KEY).stream().map(Path::of).toList()));
  }

  private static List<String> list(Map<String, String> properties, String key) {
    return Splitter.on(',').trimResults().omitEmptyStrings().splitToList(text(properties, key, ""));
  }

  private static String text(Map<String, String> properties, String key, String fallback) {
    String value = properties.getOrDefault(key, "").strip();
    return value.isEmpty() ? fallback : value;
  }

  private static int count(Map<String, String> properties, String key, int fallback) {
    String value = text(properties, key, String.valueOf(fallback));
    Integer count = Ints.tryParse(value);
    if (count == null || count < 1) {
      throw new InvalidInputException(
          "%s is '%s'; use a whole number above 0".formatted(key, value));
    }
    return count;
  }
}
