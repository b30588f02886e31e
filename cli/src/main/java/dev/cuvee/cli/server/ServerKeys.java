package dev.cuvee.cli.server;

import static java.util.Comparator.comparingInt;

import dev.cuvee.controller.queue.tasks.TaskPolicy;
import dev.cuvee.controller.state.deepstore.S3Settings;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.text.Excerpts;
import dev.cuvee.format.text.Spelling;
import dev.cuvee.proto.security.Security;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Refuses misspelt keys in a server's settings. It knows the keys of every role, so one file can
 * serve them all. Pinot has hundreds of other keys, which have no effect here.
 */
final class ServerKeys {
  private static final Logger LOG = LoggerFactory.getLogger(ServerKeys.class);

  static final List<String> KNOWN =
      words(
          """
          controller.zk.str controller.helix.cluster.name controller.host controller.port
          controller.grpc.port controller.data.dir controller.local.temp.dir controller.standalone
          controller.ingestion.allowedS3Uris controller.compaction.frequencyPeriod
          controller.task.scheduler.enabled controller.task.frequencyPeriod
          controller.task.frequencyInSeconds controller.task.expire.time.ms
          controller.task.terminalState.expire.time.ms controller.iceberg.enabled controller.iceberg.gracePeriod
          controller.iceberg.allowedAddresses controller.iceberg.allowedLocations
          controller.retention.frequencyPeriod
          controller.retentionManager.initialDelayInSeconds controller.deleted.segments.retentionInDays
          controller.retentionManager.untrackedSegmentDeletionEnabled
          controller.retentionManager.untrackedSegmentsRetentionTimeInDays
          minion.host minion.port minion.tags minion.threads minion.slots minion.memory.mb
          minion.ingestion.allowedDirs pinot.minion.instance.id dataDir
          broker.host broker.port broker.timeoutMs broker.cacheMb broker.query.slots
          broker.query.memoryMb broker.query.spillMb broker.query.responseMb
          pinot.broker.client.queryPort pinot.broker.timeoutMs
          zookeeper.host zookeeper.port zookeeper.metrics.port zookeeper.ensemble zookeeper.id""");

  /** An unknown key that begins with one of these is a mistake, unless it is one of Pinot's. */
  private static final List<String> OWN_PREFIXES = words("minion broker zookeeper security");

  private static final List<String> PINOTS_UNDER_OWN_PREFIXES =
      words(
          """
          minion.maxAllowedSubTasksPerTask minion.maxDiskUsagePercentage
          minion.request.timeoutSeconds broker.restlet.api.resource.packages""");

  /** Pinot's {@code controller.mode} is three slips away from {@code controller.port}. */
  private static final int MAX_SLIPS = 2;

  private static final Pattern USER_KEY = Pattern.compile("(?i)[^.]*\\.users?\\.([^:]+)\\.[^.]*");

  private ServerKeys() {}

  static void check(Set<String> keys) {
    for (String key : new TreeSet<>(keys)) {
      String prefix = key.replaceFirst("\\..*", "");
      boolean isOwn = OWN_PREFIXES.stream().anyMatch(own -> Spelling.slips(prefix, own) <= 1);
      List<String> known = knownLike(key, !isOwn && !prefix.matches("pinot|controller"));
      if (!known.contains(key)) {
        String nearest = Collections.min(known, comparingInt(each -> Spelling.slips(key, each)));
        if ((isOwn && !PINOTS_UNDER_OWN_PREFIXES.contains(key))
            || Spelling.slips(key, nearest) <= MAX_SLIPS) {
          throw new InvalidInputException(
              "unknown setting %s; the nearest known one is %s"
                  .formatted(Excerpts.of(key), nearest));
        }
        LOG.warn("The setting {} has no effect", key);
      }
    }
  }

  /** The known keys, with the user name, task type or S3 option that this key would give. */
  private static List<String> knownLike(String key, boolean mayNameTaskType) {
    List<String> known = new ArrayList<>(KNOWN);
    known.addAll(Security.KEYS);
    Matcher user = USER_KEY.matcher(key);
    for (String field : words("password token role")) {
      known.add("security.user.%s.%s".formatted(user.matches() ? user.group(1) : "NAME", field));
    }
    int lastWord = key.lastIndexOf('.') + 1;
    if (mayNameTaskType && lastWord > 0) {
      for (TaskPolicy.Limit limit : TaskPolicy.Limit.values()) {
        known.add(key.substring(0, lastWord) + limit.key);
      }
    }
    // S3Settings checks the last word.
    if (key.matches("(?i).*\\.s3a?\\.\\w+")) {
      for (String scheme : words("s3. s3a.")) {
        known.add(S3Settings.KEY_STEM + scheme + key.substring(lastWord));
      }
    }
    return known;
  }

  private static List<String> words(String text) {
    return List.of(text.split("\\s+"));
  }
}
