package dev.cuvee.iceberg.maintain;

import com.google.common.collect.ImmutableRangeSet;
import dev.cuvee.format.MemoryBudget;
import dev.cuvee.iceberg.lake.LakeCatalog;
import dev.cuvee.iceberg.lake.LakeIO;
import dev.cuvee.iceberg.rewrite.OutputNames;
import dev.cuvee.iceberg.rewrite.Rewriter;
import dev.cuvee.iceberg.rewrite.Workplace;
import dev.cuvee.proto.LakeJob;
import dev.cuvee.proto.LakeOutcome;
import dev.cuvee.proto.LakeResult;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Puts one table in order, in this process. A cluster takes the same steps as subtasks. */
public record OneRun(LakeCatalog catalog, String table, Policy policy) {
  /**
   * A conflict, a change of partition or deletes before a rollup each take a further round. Steady
   * writes must not keep a run alive.
   */
  public static final int MOST_ROUNDS = 4;

  /** The cluster's default trash period. */
  private static final Duration UNDO_LIFE = Duration.ofDays(7);

  /** {@code rollupProblem} is as in {@link Plan}. */
  public record Report(LakeOutcome outcome, @Nullable String rollupProblem) {}

  public Plan plan() throws IOException {
    return planOf(list());
  }

  /** {@code progress} is told of each batch before it is begun. */
  public Report run(String task, Path scratch, Consumer<String> progress) throws IOException {
    Set<String> tried = new HashSet<>();
    LakeOutcome total = LakeOutcome.getDefaultInstance();
    for (int round = 0; ; round++) {
      Listing listing = list();
      Plan plan = planOf(listing);
      List<Batch> batches = plan.batches().stream().filter(batch -> tried.add(batch.id())).toList();
      if (batches.isEmpty() || round == MOST_ROUNDS) {
        return new Report(
            Outcomes.plus(total, Upkeep.run(listing.table(), listing, policy, plan, Instant.now())),
            plan.rollupProblem());
      }
      for (Batch batch : batches) {
        progress.accept(batch.describe());
        total = Outcomes.plus(total, rewrite(listing, batch, task, scratch));
      }
    }
  }

  /** The table is loaded anew for each step, since the credentials that come with it expire. */
  private LakeOutcome rewrite(Listing listing, Batch batch, String task, Path scratch)
      throws IOException {
    LakeJob job =
        new JobMaker(listing, policy)
            .describe(batch, OutputNames.attemptId(UUID.randomUUID().toString()));
    Workplace place =
        new Workplace(
            LakeIO.of(catalog.load(table)).files(),
            scratch,
            Runtime.getRuntime().availableProcessors(),
            MemoryBudget.PROCESS.totalBytes(),
            rows -> {});
    LakeResult result = Rewriter.run(job, place);
    return new Committer(
            catalog.load(table), listing, result, new Committer.Author(task, UNDO_LIFE))
        .commit();
  }

  private Listing list() throws IOException {
    return Listing.of(catalog.load(table), policy);
  }

  private Plan planOf(Listing listing) {
    return Planner.plan(listing, policy, ImmutableRangeSet.of(), Instant.now());
  }
}
