package dev.cuvee.iceberg.rewrite;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.iceberg.leaves.UnsupportedException;
import dev.cuvee.proto.LakeGroup;
import dev.cuvee.proto.LakeInput;
import dev.cuvee.proto.LakeJob;
import dev.cuvee.proto.LakeResult;
import dev.cuvee.proto.LakeRewrite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Does a job's work on files. It changes nothing that a reader of the table sees. */
public final class Rewriter {
  /**
   * Each unreadable file costs its group a new start, so past this many the whole group is left
   * alone.
   */
  private static final int MOST_UNREADABLE = 10;

  private final TableShape table;
  private final Workplace place;
  private final StoredOutputs outputs;

  private Rewriter(LakeJob job, Workplace place) {
    this.place = place;
    table = new TableShape(job.getTable());
    outputs = new StoredOutputs(job.getAttempt(), table, place.files());
  }

  /** If it throws, it has tried to delete the files that it stored. */
  public static LakeResult run(LakeJob job, Workplace place) throws IOException {
    Rewriter rewriter = new Rewriter(job, place);
    LakeResult.Builder result =
        LakeResult.newBuilder()
            .setKind(job.getKind())
            .setSnapshotId(job.getSnapshotId())
            .setAttempt(job.getAttempt())
            .setSpecId(rewriter.table.spec.specId())
            .setSortOrderId(rewriter.table.order.orderId());
    try {
      for (LakeGroup group : job.getGroupsList()) {
        result.addRewrites(rewriter.rewriteReadable(group));
      }
      return result.build();
    } catch (IOException | RuntimeException e) {
      rewriter.outputs.discardFrom(0);
      throw e;
    }
  }

  private LakeRewrite rewriteReadable(LakeGroup group) throws IOException {
    Map<String, String> leftAlone = new HashMap<>();
    int stored = outputs.size();
    List<LakeInput> inputs = group.getInputsList();
    while (!inputs.isEmpty() && leftAlone.size() < MOST_UNREADABLE) {
      try {
        return rewrite(group.toBuilder().clearInputs().addAllInputs(inputs).build()).toBuilder()
            .putAllLeftAlone(leftAlone)
            .build();
      } catch (DataInput.UnreadableException e) {
        leftAlone.put(e.location, String.valueOf(e.getMessage()));
        inputs = inputs.stream().filter(input -> !input.getLocation().equals(e.location)).toList();
      } catch (UnsupportedException | InvalidInputException e) {
        leftAlone.put(
            inputs.get(0).getLocation() + " and its group", String.valueOf(e.getMessage()));
        inputs = List.of();
      }
      outputs.discardFrom(stored);
    }
    return LakeRewrite.newBuilder().putAllLeftAlone(leftAlone).build();
  }

  private LakeRewrite rewrite(LakeGroup group) throws IOException {
    Path scratch = Files.createDirectory(place.newPath());
    try {
      return new GroupRewrite(
              group,
              table,
              new Workplace(
                  place.files(), scratch, place.threads(), place.memoryBytes(), place.progress()))
          .run(outputs);
    } finally {
      MoreFiles.deleteRecursively(scratch, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }
}
