package dev.cuvee.controller.work.autocompaction;

import com.google.common.collect.Iterables;
import dev.cuvee.controller.state.catalog.CatalogState;
import dev.cuvee.controller.state.catalog.NotFoundException;
import dev.cuvee.controller.state.catalog.StoredDefinition;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.catalog.Transaction;
import dev.cuvee.controller.state.catalog.UndoHolds;
import dev.cuvee.controller.work.compaction.Compactions;
import dev.cuvee.format.table.TableNames;
import dev.cuvee.proto.AutoCompactionRecord;
import dev.cuvee.proto.AutoCompactionRecord.Revision;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** The stored configs of automatic compaction, their history, and the cluster's limits. */
public final class AutoConfigs {
  private static final int KEPT_REVISIONS = 20;

  /** Who saved a config, and why, in their own words. */
  public record Audit(String author, String comment, String ip) {}

  private AutoConfigs() {}

  /** In order of table name. */
  public static List<StoredDefinition<AutoConfig>> all(CatalogState state) {
    return state.autoCompactions().keySet().stream()
        .flatMap(table -> find(state, table).stream())
        .toList();
  }

  public static Optional<StoredDefinition<AutoConfig>> find(CatalogState state, String table) {
    return Optional.of(stored(state, table))
        .filter(record -> !record.getConfigJson().isEmpty())
        .map(AutoConfigs::parse);
  }

  /** Throws {@link NotFoundException} if the table has none. */
  public static StoredDefinition<AutoConfig> of(CatalogState state, String table) {
    return parse(enabled(state, table));
  }

  private static StoredDefinition<AutoConfig> parse(AutoCompactionRecord record) {
    return StoredDefinition.parse(
        record.getConfigJson(),
        AutoConfig::parse,
        "The stored compaction config of " + record.getTable(),
        "POST /druid/coordinator/v1/config/compaction");
  }

  /** An empty record if the table never had a config. */
  public static AutoCompactionRecord stored(CatalogState state, String table) {
    return state
        .autoCompactions()
        .getOrDefault(TableNames.raw(table), AutoCompactionRecord.getDefaultInstance());
  }

  /** Adds or replaces a config. If its table exists, the config must suit it. */
  public static void save(Transaction tx, AutoConfig config, Audit audit) {
    Optional<TableSnapshot> table = tx.state().findTable(config.table());
    table.ifPresent(config.spec()::checkAgainst);
    AutoCompactionRecord before = stored(tx.state(), config.table());
    if (before.getConfigJson().equals(config.json())) {
      return;
    }
    if (table.isPresent()) {
      new UndoHolds(tx, config.table())
          .release(task -> task.startsWith(Compactions.TASK_NAME_PREFIX));
    }
    tx.putAutoCompaction(
        AutoCompactionRecord.newBuilder()
            .setTable(config.table())
            .setConfigJson(config.json())
            .addHistory(
                Revision.newBuilder()
                    .setConfigJson(config.json())
                    .setLimits(CompactionCapacity.in(tx.state()).toRecord())
                    .setSavedMs(tx.now().toEpochMilli())
                    .setAuthor(audit.author())
                    .setComment(audit.comment())
                    .setIp(audit.ip()))
            .addAllHistory(Iterables.limit(before.getHistoryList(), KEPT_REVISIONS - 1))
            .build());
  }

  /** The history stays, and tasks that have begun run on. */
  public static void delete(Transaction tx, String table) {
    tx.putAutoCompaction(enabled(tx.state(), table).toBuilder().clearConfigJson().build());
  }

  public static void changeLimits(Transaction tx, UnaryOperator<CompactionCapacity> change) {
    CompactionCapacity limits = change.apply(CompactionCapacity.in(tx.state()));
    tx.putCluster(tx.state().cluster().toBuilder().setCompactionLimits(limits.toRecord()).build());
  }

  private static AutoCompactionRecord enabled(CatalogState state, String table) {
    AutoCompactionRecord record = stored(state, table);
    if (record.getConfigJson().isEmpty()) {
      throw new NotFoundException("Table '%s' has no compaction config.".formatted(table));
    }
    return record;
  }
}
