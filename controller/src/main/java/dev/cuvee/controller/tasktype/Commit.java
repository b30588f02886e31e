package dev.cuvee.controller.tasktype;

import dev.cuvee.controller.catalog.TableChange;
import java.util.Map;

/**
 * What a task type makes of a finished subtask. The queue checks the proof and then applies the
 * change, whole or not at all. It deletes the outputs that the change leaves out.
 *
 * @param outcome what to show as the subtask's result
 * @param counts figures to store with the subtask
 */
public record Commit(TableChange change, Proof proof, String outcome, Map<String, Long> counts) {
  public static final String SUCCEEDED = "Succeeded";
}
