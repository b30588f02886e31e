package dev.cuvee.benchmarks.run;

import dev.cuvee.benchmarks.check.Answer;
import dev.cuvee.benchmarks.check.WrongResultException;
import dev.cuvee.benchmarks.data.Folders;
import dev.cuvee.benchmarks.workload.Workload;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs {@code bin/cuvee} as a user does, checks what it wrote, and returns its seconds. */
record WholeCommands(Jvms jvms, Path scratch, Workload workload, List<Path> inputs) {
  double merge(Answer answer) throws Exception {
    TableConfig config = workload.config("benchmark");
    Path schema =
        Files.writeString(scratch.resolve("schema.json"), SchemaJson.write(config.schema()));
    Path table = Files.writeString(scratch.resolve("table.json"), config.json());
    Path output = scratch.resolve("output");
    double seconds = time("merge", "--schema=" + schema, "--table=" + table, "--out=" + output);
    answer.check(Folders.list(output));
    return seconds;
  }

  double ingest(Answer answer) throws Exception {
    try (ClusterContender cluster = new ClusterContender(workload, List.of(), scratch, jvms)) {
      cluster.prepare();
      double seconds = time("ingest", "--controller=" + cluster.url(), cluster.table());
      answer.check(cluster.outputs());
      return seconds;
    }
  }

  private double time(String... arguments)
      throws IOException, InterruptedException, WrongResultException {
    ProcessBuilder command =
        jvms.command(arguments).redirectOutput(Redirect.DISCARD).redirectError(Redirect.INHERIT);
    command.command().add(String.valueOf(inputs.get(0).getParent()));
    long start = System.nanoTime();
    WrongResultException.expect("the exit status", 0, command.start().waitFor());
    return (System.nanoTime() - start) / 1e9;
  }
}
