package dev.cuvee.format.merge;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;

/**
 * What became of inputs that were each rewritten on their own, or left.
 *
 * @param outputsByInput for each input in order, how many of the outputs are its own, or {@link
 *     #UNCHANGED}
 * @param merge of the inputs that were rewritten
 */
public record RewriteReport(
    @JsonProperty("outputsByInput") List<Integer> outputsByInput,
    @JsonProperty("merge") MergeReport merge) {
  public static final int UNCHANGED = -1;

  public RewriteReport {
    outputsByInput = List.copyOf(outputsByInput);
  }
}
