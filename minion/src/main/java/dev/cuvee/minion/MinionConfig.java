package dev.cuvee.minion;

import dev.cuvee.format.MemoryBudget;
import dev.cuvee.format.text.Settings;
import dev.cuvee.minion.load.AllowedFolders;
import dev.cuvee.proto.client.Cluster;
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

  public static MinionConfig from(Map<String, String> properties) {
    Settings settings = new Settings(properties);
    int threads = settings.atLeast(1, "minion.threads", Runtime.getRuntime().availableProcessors());
    int budgetMb = (int) (MemoryBudget.PROCESS.totalBytes() >> 20);
    String anonymous = "Minion_" + UUID.randomUUID().toString().substring(0, 8);
    return new MinionConfig(
        Cluster.from(properties),
        settings.get("pinot.minion.instance.id").orElse(anonymous),
        settings.list("minion.tags"),
        // Each subtask can use all threads. A second slot keeps them busy while one transfers.
        settings.atLeast(1, "minion.slots", Math.max(2, threads / 4)),
        threads,
        (long) Math.min(budgetMb, settings.atLeast(1, "minion.memory.mb", budgetMb)) << 20,
        Path.of(settings.get("dataDir").orElse(System.getProperty("java.io.tmpdir"))),
        new AllowedFolders(settings.list(AllowedFolders.KEY).stream().map(Path::of).toList()));
  }
}
