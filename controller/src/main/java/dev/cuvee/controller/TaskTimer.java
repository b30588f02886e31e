package dev.cuvee.controller;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.Ticker;
import com.google.common.io.Closer;
import dev.cuvee.controller.advice.HealthRoutes;
import dev.cuvee.controller.autocompaction.AutoCompactionRoutes;
import dev.cuvee.controller.autocompaction.AutoCompactor;
import dev.cuvee.controller.backup.BackupRoutes;
import dev.cuvee.controller.catalog.Catalog;
import dev.cuvee.controller.catalog.NotLeaderException;
import dev.cuvee.controller.catalog.OutcomeUnknownException;
import dev.cuvee.controller.cluster.ClusterRoutes;
import dev.cuvee.controller.compaction.CompactionRoutes;
import dev.cuvee.controller.console.ConsolePages;
import dev.cuvee.controller.console.OverviewRoutes;
import dev.cuvee.controller.forwarding.LeaderProxy;
import dev.cuvee.controller.ingest.IngestRoutes;
import dev.cuvee.controller.metadata.Candidates;
import dev.cuvee.controller.metadata.Leadership;
import dev.cuvee.controller.metadata.Lease;
import dev.cuvee.controller.metadata.MetadataStore;
import dev.cuvee.controller.metrics.CatalogGauges;
import dev.cuvee.controller.metrics.CommitMeters;
import dev.cuvee.controller.metrics.TimedChore;
import dev.cuvee.controller.openapi.DescriptionRoutes;
import dev.cuvee.controller.periodic.PeriodicTask;
import dev.cuvee.controller.periodic.PeriodicTaskRoutes;
import dev.cuvee.controller.periodic.PeriodicTimer;
import dev.cuvee.controller.periodic.SchedulerSettings;
import dev.cuvee.controller.periodic.TaskScheduler;
import dev.cuvee.controller.preview.PreviewRoutes;
import dev.cuvee.controller.quarantine.Inspector;
import dev.cuvee.controller.quarantine.QuarantineRoutes;
import dev.cuvee.controller.query.Brokers;
import dev.cuvee.controller.query.QueryRoutes;
import dev.cuvee.controller.rest.RestServer;
import dev.cuvee.controller.rest.Routes;
import dev.cuvee.controller.rest.StatusRoutes;
import dev.cuvee.controller.retention.RetentionManager;
import dev.cuvee.controller.retention.RetentionSettings;
import dev.cuvee.controller.rewrite.Eraser;
import dev.cuvee.controller.rpc.DamageService;
import dev.cuvee.controller.rpc.RpcServer;
import dev.cuvee.controller.rpc.SegmentsService;
import dev.cuvee.controller.rpc.TablesService;
import dev.cuvee.controller.rpc.WorkService;
import dev.cuvee.controller.segments.ReplacementRoutes;
import dev.cuvee.controller.segments.SegmentRoutes;
import dev.cuvee.controller.store.DeepStore;
import dev.cuvee.controller.store.StoreIdentity;
import dev.cuvee.controller.store.TempFolder;
import dev.cuvee.controller.tables.Definitions;
import dev.cuvee.controller.tables.SchemaRoutes;
import dev.cuvee.controller.tables.TableConfigsRoutes;
import dev.cuvee.controller.tables.TableRoutes;
import dev.cuvee.controller.taskapi.TaskCommandRoutes;
import dev.cuvee.controller.taskapi.TaskRoutes;
import dev.cuvee.controller.taskapi.WatermarkRoutes;
import dev.cuvee.controller.tasks.TaskLog;
import dev.cuvee.controller.tasks.TaskOutputs;
import dev.cuvee.controller.tasks.TaskPolicy;
import dev.cuvee.controller.tasks.TaskQueue;
import dev.cuvee.controller.tasks.TaskTypes;
import dev.cuvee.controller.undo.Undo;
import dev.cuvee.controller.undo.UndoRoutes;
import dev.cuvee.proto.Address;
import io.micrometer.core.instrument.Counter;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFramework;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Repeats each piece of work four times a second, with a thread for each. */
final class TaskTimer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TaskTimer.class);
  private static final long TICK_MS = 250;

  private final ScheduledExecutorService timer;

  TaskTimer(List<Runnable> pieces) {
    timer = Executors.newScheduledThreadPool(pieces.size(), task -> new Thread(task, "cuvee-task-timer"));
    for (Runnable work : pieces) {
      var unused = timer.scheduleWithFixedDelay(() -> tick(work), TICK_MS, TICK_MS, MILLISECONDS);
    }
  }

  @Override
  public void close() {
    timer.shutdown();
  }

  private static void tick(Runnable work) {
    try {
      work.run();
    } catch (NotLeaderException | OutcomeUnknownException e) {
      LOG.trace("Only the leader keeps time for tasks", e);
    } catch (RuntimeException e) {
      LOG.error("The task timer failed", e);
    }
  }
}
