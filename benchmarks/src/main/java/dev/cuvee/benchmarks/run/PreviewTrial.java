package dev.cuvee.benchmarks.run;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.benchmarks.check.WrongResultException;
import dev.cuvee.benchmarks.data.Folders;
import dev.cuvee.format.segment.SegmentReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What a preview foretold and what the merge then wrote, and how long each took through REST. */
public record PreviewTrial(
    long estimatedRows,
    long rows,
    long estimatedBytes,
    long bytes,
    Seconds preview,
    Seconds merge) {
  private static final double ROW_TOLERANCE = 0.05;
  private static final double BYTE_TOLERANCE = 0.15;

  /** The first round's, in a new process, and the median of the others. */
  public record Seconds(double first, double warm) {
    static Seconds of(List<Double> rounds) {
      return new Seconds(rounds.get(0), Result.median(rounds.subList(1, rounds.size())));
    }
  }

  static PreviewTrial measure(ClusterContender cluster, int warmRounds) throws Exception {
    List<Double> previews = new ArrayList<>();
    List<Double> merges = new ArrayList<>();
    JsonNode preview;
    do {
      cluster.prepare();
      long start = System.nanoTime();
      preview = cluster.preview();
      long previewed = System.nanoTime();
      cluster.run();
      previews.add((previewed - start) / 1e9);
      merges.add((System.nanoTime() - previewed) / 1e9);
    } while (merges.size() <= warmRounds);
    long rows = 0;
    for (Path output : cluster.outputs()) {
      rows += SegmentReader.open(output).summary().rows();
    }
    long estimatedRows = preview.path("estimatedOutputRows").asLong();
    long estimatedBytes = preview.path("estimatedOutputBytes").asLong();
    long bytes = Folders.bytes(cluster.outputs());
    expectClose("rows", estimatedRows, rows, ROW_TOLERANCE);
    expectClose("bytes", estimatedBytes, bytes, BYTE_TOLERANCE);
    return new PreviewTrial(
        estimatedRows, rows, estimatedBytes, bytes, Seconds.of(previews), Seconds.of(merges));
  }

  private static void expectClose(String unit, long estimate, long real, double tolerance)
      throws WrongResultException {
    WrongResultException.expect(
        "an estimate of %d %s for %d being close".formatted(estimate, unit, real),
        true,
        Math.abs(estimate - real) <= tolerance * (double) real);
  }
}
