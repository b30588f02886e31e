package dev.cuvee.controller;

import dev.cuvee.controller.advice.HealthRoutes;
import dev.cuvee.controller.autocompaction.AutoCompactionRoutes;
import dev.cuvee.controller.autocompaction.AutoCompactor;
import dev.cuvee.controller.backup.BackupRoutes;
import dev.cuvee.controller.backup.Backups;
import dev.cuvee.controller.catalog.Catalog;
import dev.cuvee.controller.cluster.ClusterRoutes;
import dev.cuvee.controller.compaction.CompactionRoutes;
import dev.cuvee.controller.console.ConsolePages;
import dev.cuvee.controller.console.OverviewRoutes;
import dev.cuvee.controller.ingest.IngestRoutes;
import dev.cuvee.controller.metadata.Candidates;
import dev.cuvee.controller.metrics.CatalogGauges;
import dev.cuvee.controller.metrics.CommitMeters;
import dev.cuvee.controller.metrics.TimedChore;
import dev.cuvee.controller.openapi.DescriptionRoutes;
import dev.cuvee.controller.periodic.PeriodicTask;
import dev.cuvee.controller.periodic.PeriodicTaskRoutes;
import dev.cuvee.controller.periodic.SchedulerSettings;
import dev.cuvee.controller.periodic.TaskScheduler;
import dev.cuvee.controller.preview.PreviewRoutes;
import dev.cuvee.controller.quarantine.Inspector;
import dev.cuvee.controller.quarantine.QuarantineRoutes;
import dev.cuvee.controller.query.Brokers;
import dev.cuvee.controller.query.QueryRoutes;
import dev.cuvee.controller.rest.Routes;
import dev.cuvee.controller.retention.RetentionManager;
import dev.cuvee.controller.retention.RetentionSettings;
import dev.cuvee.controller.rpc.DamageService;
import dev.cuvee.controller.rpc.LoadsService;
import dev.cuvee.controller.rpc.SegmentsService;
import dev.cuvee.controller.rpc.TablesService;
import dev.cuvee.controller.rpc.WorkService;
import dev.cuvee.controller.segments.ReplacementRoutes;
import dev.cuvee.controller.segments.SegmentRoutes;
import dev.cuvee.controller.store.DeepStore;
import dev.cuvee.controller.store.S3Inputs;
import dev.cuvee.controller.store.StoreIdentity;
import dev.cuvee.controller.store.TempFolder;
import dev.cuvee.controller.tables.Definitions;
import dev.cuvee.controller.tables.SchemaRoutes;
import dev.cuvee.controller.tables.TableConfigsRoutes;
import dev.cuvee.controller.tables.TableRoutes;
import dev.cuvee.controller.taskapi.TaskCommandRoutes;
import dev.cuvee.controller.taskapi.TaskRoutes;
import dev.cuvee.controller.taskapi.WatermarkRoutes;
import dev.cuvee.controller.tasks.Erasures;
import dev.cuvee.controller.tasks.TaskLog;
import dev.cuvee.controller.tasks.TaskOutputs;
import dev.cuvee.controller.tasks.TaskPolicy;
import dev.cuvee.controller.tasks.TaskQueue;
import dev.cuvee.controller.tasktype.TaskTypes;
import dev.cuvee.controller.undo.Undo;
import dev.cuvee.controller.undo.UndoRoutes;
import dev.cuvee.proto.SubtaskRecord;
import io.grpc.BindableService;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFramework;

/** Builds the parts that do a controller's work, and hands each what it needs. It starts none. */
final class Parts {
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
  final DeepStore store;
  final Catalog catalog;
  final Backups backups;
  final TaskQueue queue;
  final List<PeriodicTask> periodicTasks;

  Parts(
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
    DeepStore unguarded = config.store().open(clock);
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
    return List.of(
        new ConsolePages(),
        new DescriptionRoutes(),
        new OverviewRoutes(catalog, queue.minions(), clock),
        new QueryRoutes(catalog, brokers, config.cluster().security()),
        new SchemaRoutes(catalog, definitions),
        new TableRoutes(catalog, definitions, retention),
        new TableConfigsRoutes(catalog, definitions, retention),
        new SegmentRoutes(catalog, store, retention),
        new ReplacementRoutes(catalog, store, retention),
        new UndoRoutes(catalog, new Undo(catalog, store), retention),
        new HealthRoutes(catalog, clock),
        new WatermarkRoutes(catalog, types),
        new PeriodicTaskRoutes(catalog, periodicTasks),
        new AutoCompactionRoutes(catalog, clock),
        new IngestRoutes(catalog, store, tempDir, clock),
        new ClusterRoutes(catalog, queue, brokers, candidates),
        new CompactionRoutes(catalog, queue),
        new BackupRoutes(catalog, store, backups),
        new PreviewRoutes(catalog, queue, types, store, clock),
        new QuarantineRoutes(catalog, store, inspector, queue, retention),
        new TaskCommandRoutes(catalog, queue, types),
        new TaskRoutes(catalog, queue, types));
  }

  List<BindableService> services() {
    return List.of(
        new WorkService(queue, outputs, meters),
        SegmentsService.of(store, outputs, tempDir),
        new DamageService(inspector),
        new LoadsService(catalog, s3Inputs, clock),
        new TablesService(catalog, store, leads));
  }

  /** Deleting has its own turn, so that a deep store that hangs cannot hold up leases. */
  List<Runnable> timedWork() {
    return List.of(
        this::keepTime,
        outputs::deleteAbandoned,
        backups::tick,
        new Erasures(catalog, this::erase)::run);
  }

  private int erase(SubtaskRecord step) throws IOException {
    return backups.erasing(step.getTable(), () -> retention.erase(step.getTable()));
  }

  /** Lets the meters and the task log follow the catalog. */
  void observe() {
    meters
        .getPrometheusRegistry()
        .register(new CatalogGauges(catalog, leads, queue.minions(), types, clock));
    catalog.onCommit(new CommitMeters(meters, types)::record);
    catalog.onCommit(TaskLog::write);
  }

  private void keepTime() {
    queue.tick();
    scheduler.tick();
  }
}
