package dev.cuvee.benchmarks.run;

import static dev.cuvee.benchmarks.check.WrongResultException.expect;

import dev.cuvee.benchmarks.check.Answer;
import dev.cuvee.benchmarks.data.Folders;
import dev.cuvee.benchmarks.engine.CuveeMain;
import dev.cuvee.benchmarks.engine.DuckMain;
import dev.cuvee.benchmarks.engine.Job;
import dev.cuvee.benchmarks.workload.Engine;
import dev.cuvee.benchmarks.workload.Workload;
import dev.cuvee.format.Json;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** An engine in a process of its own, which reads local files and writes local files. */
final class LocalContender implements Contender {
  private final Engine engine;
  private final Path output;
  private final Child child;
  private String report;

  /** Only Polars has modes. */
  LocalContender(
      Engine engine,
      String mode,
      Workload workload,
      List<Path> inputs,
      Path output,
      Path scratch,
      Jvms jvms)
      throws IOException {
    this.engine = engine;
    this.output = output;
    TableConfig table = workload.config("benchmark");
    Job job =
        new Job(
            SchemaJson.write(table.schema()),
            table.json(),
            workload.sql(),
            workload.kind().ingests(),
            inputs.stream().map(Path::toString).toList(),
            scratch.resolve("spill").toString(),
            jvms.memoryMb());
    String file = Files.writeString(scratch.resolve("job.json"), Json.write(job)).toString();
    this.child =
        new Child(
            switch (engine) {
              case DUCKDB -> jvms.peer(DuckMain.class, file);
              case POLARS -> Polars.command(jvms.home(), file, mode);
              case PINOT -> jvms.pinot(file);
              default -> jvms.cuvee(CuveeMain.class, file, String.valueOf(engine == Engine.CUVEE));
            });
    this.report = child.await(Job.READY);
  }

  @Override
  public List<Child> processes() {
    return List.of(child);
  }

  @Override
  public void prepare() throws IOException {
    Folders.recreate(output);
  }

  @Override
  public void run() throws IOException {
    child.send(output.toString());
    report = child.await(Job.READY);
  }

  @Override
  public List<Path> outputs() throws IOException {
    return Folders.list(output);
  }

  @Override
  public void check(Answer answer) throws Exception {
    if (engine == Engine.PINOT) {
      // Only Pinot reads its segments, so it reports the rows that their metadata counts.
      expect("rows", answer.totals("count(*)"), List.of(report.strip()));
    } else {
      answer.check(outputs());
    }
  }
}
