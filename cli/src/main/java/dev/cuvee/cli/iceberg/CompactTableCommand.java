package dev.cuvee.cli.iceberg;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.cuvee.cli.input.Scratch;
import dev.cuvee.cli.output.Output;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.iceberg.lake.LakeCatalog;
import dev.cuvee.iceberg.lake.Reach;
import dev.cuvee.iceberg.maintain.Batch;
import dev.cuvee.iceberg.maintain.OneRun;
import dev.cuvee.iceberg.maintain.Outcomes;
import dev.cuvee.iceberg.maintain.Plan;
import dev.cuvee.iceberg.maintain.Policy;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code cuvee iceberg compact}. */
@Command(
    name = "compact",
    description = {
      "Compact one Iceberg table on this machine, with no cluster.",
      "It changes no row, unless the settings ask for a rollup."
    },
    footer = {
      "%nExample:",
      "  cuvee iceberg compact --uri http://localhost:8181 --table db.events --dry-run"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class CompactTableCommand implements Callable<Integer> {
  @Option(names = "--table", required = true, paramLabel = "DB.TABLE", description = "The table.")
  String table;

  @Mixin LakeOptions lake;

  @Option(names = "--dry-run", description = "Show the first round of work, and change nothing.")
  boolean dryRun;

  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    Policy policy = Policy.parse(lake.settings());
    try (LakeCatalog catalog = new LakeCatalog(lake.uri, lake.properties(), Reach.ANYWHERE)) {
      OneRun run = new OneRun(catalog, table, policy);
      String rollupProblem = dryRun ? show(run.plan()) : compact(run, policy);
      return rollupProblem == null ? 0 : 1;
    }
  }

  private @Nullable String show(Plan plan) {
    ObjectNode result = JsonNodeFactory.instance.objectNode();
    List<String> work = Lists.transform(plan.batches(), Batch::describe);
    work.forEach(result.putArray("work")::add);
    plan.notes().forEach(result.putArray("notes")::add);
    Iterables.concat(work.isEmpty() ? List.of("Nothing to rewrite") : work, plan.notes())
        .forEach(output.text()::println);
    output.json(result);
    return plan.rollupProblem();
  }

  private @Nullable String compact(OneRun run, Policy policy) throws IOException {
    String task = "Task_%s_%s".formatted(TableConfig.ATTACHED_TASK_TYPE, UUID.randomUUID());
    OneRun.Report report;
    try (Scratch scratch = new Scratch(Path.of(System.getProperty("java.io.tmpdir")))) {
      report = run.run(task, scratch.folder(), output.text()::println);
    }
    ObjectNode result = JsonNodeFactory.instance.objectNode().put("task", task);
    Outcomes.counts(report.outcome()).forEach(result::put);
    report.outcome().getNotesList().forEach(result.putArray("notes")::add);
    List<String> sentences = Outcomes.sentences(report.outcome());
    (sentences.isEmpty() ? List.of("Nothing to rewrite") : sentences)
        .forEach(output.text()::println);
    if (policy.rollups() != null && report.outcome().getFilesIn() > 0) {
      output.text().println("To take a rollup back, attach the table and run: cuvee undo " + task);
    }
    output.json(result);
    return report.rollupProblem();
  }
}
