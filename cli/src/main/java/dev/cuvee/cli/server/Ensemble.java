package dev.cuvee.cli.server;

import com.google.common.primitives.Ints;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.text.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * A ZooKeeper server's place among those that replicate one catalog.
 *
 * @param members each as {@code host:peerPort:electionPort}, in the same order on every server
 * @param id this server's position among them, from 1
 */
record Ensemble(List<String> members, int id) {
  private static final Pattern HOST = Pattern.compile("[\\w.-]+|\\[[\\p{XDigit}:]+]");
  private static final Pattern MEMBER = Pattern.compile("(" + HOST + "):\\d{1,5}:\\d{1,5}");
  private static final String USUAL_PORTS = ":2888:3888";

  /** Empty for a server that stands alone. */
  static Optional<Ensemble> from(Map<String, String> properties) {
    Settings settings = new Settings(properties);
    String listed = settings.get("zookeeper.ensemble").orElse("");
    String idText = settings.get("zookeeper.id").orElse("");
    if (listed.isEmpty() && idText.isEmpty()) {
      return Optional.empty();
    }
    List<String> members =
        settings.list("zookeeper.ensemble").stream()
            .map(member -> HOST.matcher(member).matches() ? member + USUAL_PORTS : member)
            .toList();
    if (members.size() < 2
        || Set.copyOf(members).size() < members.size()
        || !members.stream().allMatch(MEMBER.asMatchPredicate())) {
      throw settings.refusal(
          "zookeeper.ensemble",
          listed,
          "list several servers, each once, as HOST or as HOST:PEER_PORT:ELECTION_PORT");
    }
    Integer id = Ints.tryParse(idText);
    if (id == null || id < 1 || id > members.size()) {
      throw settings.refusal(
          "zookeeper.id",
          idText,
          "use this server's position in the ensemble, from 1 to " + members.size());
    }
    return Optional.of(new Ensemble(members, id));
  }

  /** Adds the members to ZooKeeper's settings, and marks the data folder as this server's. */
  void configure(Properties config, Path folder, boolean onEveryInterface) throws IOException {
    Path idFile = folder.resolve("myid");
    String owner = Files.exists(idFile) ? Files.readString(idFile).strip() : "";
    if (owner.isEmpty()) {
      Files.writeString(idFile, id + "\n");
    } else if (!owner.equals(Integer.toString(id))) {
      throw new InvalidInputException(
          "%s holds the data of ZooKeeper server %s, not %s".formatted(folder, owner, id));
    }
    for (int position = 1; position <= members.size(); position++) {
      config.setProperty("server." + position, members.get(position - 1));
    }
    // In ticks: how long a follower may take to catch up, and how long it may be silent.
    config.setProperty("initLimit", "30");
    config.setProperty("syncLimit", "4");
    config.setProperty("quorumListenOnAllIPs", Boolean.toString(onEveryInterface));
  }
}
