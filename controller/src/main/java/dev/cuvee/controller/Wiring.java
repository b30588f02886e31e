package dev.cuvee.controller;

import com.google.common.collect.ImmutableList;
import dev.cuvee.controller.api.attached.AttachRoutes;
import dev.cuvee.controller.api.attached.Attachments;
import dev.cuvee.controller.api.cluster.BackupRoutes;
import dev.cuvee.controller.api.cluster.ClusterRoutes;
import dev.cuvee.controller.api.compaction.AutoCompactionRoutes;
import dev.cuvee.controller.api.compaction.CompactionRoutes;
import dev.cuvee.controller.api.console.ConsolePages;
import dev.cuvee.controller.api.console.OverviewRoutes;
import dev.cuvee.controller.api.loads.IngestRoutes;
import dev.cuvee.controller.api.metrics.CatalogGauges;
import dev.cuvee.controller.api.metrics.CommitMeters;
import dev.cuvee.controller.api.metrics.TimedChore;
import dev.cuvee.controller.api.openapi.DescriptionRoutes;
import dev.cuvee.controller.api.query.QueryRoutes;
import dev.cuvee.controller.api.repair.QuarantineRoutes;
import dev.cuvee.controller.api.repair.UndoRoutes;
import dev.cuvee.controller.api.rest.Routes;
import dev.cuvee.controller.api.rest.RoutesPlugin;
import dev.cuvee.controller.api.rpc.DamageService;
import dev.cuvee.controller.api.rpc.LoadsService;
import dev.cuvee.controller.api.rpc.SegmentsService;
import dev.cuvee.controller.api.rpc.SigningService;
import dev.cuvee.controller.api.rpc.TablesService;
import dev.cuvee.controller.api.rpc.WorkService;
import dev.cuvee.controller.api.segments.ReplacementRoutes;
import dev.cuvee.controller.api.segments.SegmentRoutes;
import dev.cuvee.controller.api.tables.SchemaRoutes;
import dev.cuvee.controller.api.tables.TableConfigsRoutes;
import dev.cuvee.controller.api.tables.TableRoutes;
import dev.cuvee.controller.api.tasks.PeriodicTaskRoutes;
import dev.cuvee.controller.api.tasks.PreviewRoutes;
import dev.cuvee.controller.api.tasks.TaskCommandRoutes;
import dev.cuvee.controller.api.tasks.TaskRoutes;
import dev.cuvee.controller.api.tasks.WatermarkRoutes;
import dev.cuvee.controller.queue.tasks.Erasures;
import dev.cuvee.controller.queue.tasks.TaskControl;
import dev.cuvee.controller.queue.tasks.TaskLog;
import dev.cuvee.controller.queue.tasks.TaskOutputs;
import dev.cuvee.controller.queue.tasks.TaskPolicy;
import dev.cuvee.controller.queue.tasks.TaskQueue;
import dev.cuvee.controller.queue.timers.PeriodicTask;
import dev.cuvee.controller.queue.timers.SchedulerSettings;
import dev.cuvee.controller.queue.timers.TaskScheduler;
import dev.cuvee.controller.state.backup.Backups;
import dev.cuvee.controller.state.backup.Restore;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.state.deepstore.S3Inputs;
import dev.cuvee.controller.state.deepstore.StoreIdentity;
import dev.cuvee.controller.state.deepstore.TempFolder;
import dev.cuvee.controller.state.zookeeper.Brokers;
import dev.cuvee.controller.state.zookeeper.Candidates;
import dev.cuvee.controller.tasktype.TaskTypes;
import dev.cuvee.controller.upkeep.definitions.Definitions;
import dev.cuvee.controller.upkeep.quarantine.Inspector;
import dev.cuvee.controller.upkeep.retention.ReaderHolds;
import dev.cuvee.controller.upkeep.retention.RetentionManager;
import dev.cuvee.controller.upkeep.retention.RetentionSettings;
import dev.cuvee.controller.upkeep.undo.Undo;
import dev.cuvee.controller.work.autocompaction.AutoCompactor;
import dev.cuvee.controller.work.compaction.Compactions;
import dev.cuvee.controller.work.load.Publisher;
import dev.cuvee.controller.work.load.UploadLoader;
import dev.cuvee.format.text.Settings;
import dev.cuvee.proto.SubtaskRecord;
import io.grpc.BindableService;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.ServiceLoader;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFramework;

/** Builds the parts that do a controller's work, and hands each what it needs. It starts none. */
final class Wiring {
  private final InstantSource clock = InstantSource.system();
  private final InstantSource steadyClock = () -> Instant.EPOCH.plusNanos(System.nanoTime());
  private final ControllerConfig config;
  private final TaskTypes types;
  private final CuratorFramework curator;
  private final PrometheusMeterRegistry meters;
  private final BooleanSupplier leads;
  private final Path tempDir;
  private final TaskOutputs outputs;
  private final TaskScheduler scheduler;
  private final RetentionManager retention;
  private final Inspector inspector;
  private final S3Inputs s3Inputs;
  private final Attachments attachments;
  final DeepStore store;
  final Catalog catalog;
  final Backups backups;
  final TaskQueue queue;
  final List<PeriodicTask> periodicTasks;

  Wiring(
      ControllerConfig config,
      TaskTypes types,
      CuratorFramework curator,
      PrometheusMeterRegistry meters,
      BooleanSupplier leads)
      throws IOException {
    this.config = config;
    this.types = types;
    this.curator = curator;
    this.meters = meters;
    this.leads = leads;
    s3Inputs = new S3Inputs(config.properties());
    catalog = new Catalog(clock, types);
    DeepStore unguarded = config.store().apply(clock);
    backups = new Backups(catalog, unguarded.recovery(), leads);
    store = backups.guard(unguarded);
    tempDir = TempFolder.prepare(config.tempDir(), config.standalone(), clock.instant());

    queue = new TaskQueue(catalog, types, TaskPolicy.from(config.properties()), clock, steadyClock);
    scheduler =
        new TaskScheduler(
            catalog, queue, types, SchedulerSettings.from(config.properties()), clock);
    outputs = new TaskOutputs(catalog, queue, types, store, clock);
    retention =
        new RetentionManager(
            catalog, store, tempDir, clock, RetentionSettings.from(config.properties()));
    attachments =
        ServiceLoader.load(Attachments.Provider.class)
            .findFirst()
            .map(
                provider ->
                    provider.create(
                        catalog,
                        new Settings(config.properties()),
                        retention.settings(),
                        tempDir,
                        clock))
            .orElse(Attachments.NONE);
    inspector =
        new Inspector(catalog, store, () -> StoreIdentity.check(curator, config.cluster(), store));
    periodicTasks =
        Stream.of(
                scheduler, retention, new AutoCompactor(catalog, queue, clock, config.properties()))
            .<PeriodicTask>map(task -> new TimedChore(task, meters))
            .toList();
  }

  List<Routes> routes(Candidates candidates) {
    Brokers brokers = new Brokers(curator, config.cluster());
    Definitions definitions = new Definitions(types);
    TaskControl control = new TaskControl(queue);
    return List.of(
        new ConsolePages(),
        new DescriptionRoutes(),
        new OverviewRoutes(catalog, queue.minions(), attachments, clock),
        new QueryRoutes(catalog, brokers, config.cluster().security()),
        new SchemaRoutes(catalog, definitions),
        new TableRoutes(catalog, definitions, retention, attachments, clock),
        new AttachRoutes(catalog, definitions, attachments),
        new TableConfigsRoutes(catalog, definitions, retention),
        new SegmentRoutes(catalog, store, retention, attachments),
        new ReplacementRoutes(catalog, store, retention),
        new UndoRoutes(catalog, new Undo(catalog, store), retention, attachments),
        new WatermarkRoutes(catalog, types),
        new PeriodicTaskRoutes(catalog, periodicTasks),
        new AutoCompactionRoutes(catalog, clock),
        new IngestRoutes(
            catalog, new UploadLoader(new Publisher(catalog, store, clock)), tempDir, clock),
        new ClusterRoutes(catalog, queue.minions(), control, brokers, candidates),
        new CompactionRoutes(catalog, new Compactions(catalog, queue), control),
        new BackupRoutes(catalog, backups, new Restore(catalog, store)),
        new PreviewRoutes(catalog, queue, types, store, attachments, tempDir, clock),
        new QuarantineRoutes(catalog, store, inspector, queue, retention),
        new TaskCommandRoutes(catalog, queue, control, types),
        new TaskRoutes(catalog, queue, types));
  }

  List<Routes> pluginRoutes() {
    RoutesPlugin.Parts parts =
        new RoutesPlugin.Parts(
            catalog,
            store,
            new ReaderHolds(retention.settings()),
            config.cluster().security(),
            new Settings(config.properties()),
            clock);
    return ServiceLoader.load(RoutesPlugin.class).stream()
        .flatMap(plugin -> plugin.get().routes(parts).stream())
        .toList();
  }

  List<BindableService> services() {
    return ImmutableList.<BindableService>builder()
        .addAll(attachments.services())
        .add(
            new WorkService(queue, outputs, meters),
            // For an object store, the controller signs requests instead of relaying bytes.
            store.direct().isPresent()
                ? new SigningService(store.direct().get(), outputs)
                : new SegmentsService(store, outputs, tempDir),
            new DamageService(inspector),
            new LoadsService(catalog, s3Inputs, clock),
            new TablesService(catalog, store, leads))
        .build();
  }

  /**
   * Each gets a thread of its own, so that a deep store that hangs cannot delay the queue's
   * time-outs.
   */
  List<Runnable> timedWork() {
    return List.of(
        this::tickQueue,
        outputs::deleteAbandoned,
        backups::tick,
        new Erasures(catalog, this::erase)::run);
  }

  private int erase(SubtaskRecord subtask) throws IOException {
    return backups.erasing(subtask.getTable(), () -> retention.erase(subtask.getTable()));
  }

  /** Connects the meters and the task log to the catalog. */
  void observe() {
    meters
        .getPrometheusRegistry()
        .register(new CatalogGauges(catalog, leads, queue.minions(), types, attachments, clock));
    catalog.onCommit(new CommitMeters(meters, types)::record);
    catalog.onCommit(TaskLog::write);
  }

  private void tickQueue() {
    queue.tick();
    scheduler.tick();
  }
}
