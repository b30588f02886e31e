package dev.cuvee.benchmarks.pinot;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.pinot.spi.utils.JsonUtils;

/**
 * Does a job as {@code dev.cuvee.benchmarks.engine.Job} describes, and adds the number of rows
 * written to each reply. It shares no class with Cuvée, whose libraries clash with Pinot's.
 */
public final class PinotMain {
  private PinotMain() {}

  public static void main(String[] args) throws Exception {
    JsonNode job = JsonUtils.fileToJsonNode(new File(args[0]));
    Path scratch = Path.of(job.path("scratch").asText());
    var processor = new Processor(job.path("schema").asText(), job.path("table").asText(), scratch);
    List<Path> inputs = job.path("inputs").valueStream().map(in -> Path.of(in.asText())).toList();
    var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    System.out.println("ready");
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      Path folder = Path.of(line);
      long rows =
          job.path("ingests").asBoolean()
              ? ingest(processor, inputs, folder)
              : processor.merge(inputs, folder);
      System.out.println("ready " + rows);
    }
  }

  private static long ingest(Processor processor, List<Path> files, Path folder) throws Exception {
    List<Callable<Long>> jobs =
        files.stream().<Callable<Long>>map(csv -> () -> processor.ingest(csv, folder)).toList();
    ExecutorService threads =
        Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors());
    try {
      long rows = 0;
      for (Future<Long> job : threads.invokeAll(jobs)) {
        rows += job.get();
      }
      return rows;
    } finally {
      threads.shutdownNow();
    }
  }
}
