package dev.cuvee.controller.advice.preview;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cuvee.format.merge.MergeSpec;
import java.util.List;

/**
 * What becomes of queries that touch the rows of some merges, in phrases. All three lists are empty
 * if the merges change no row.
 *
 * @param answered these give what the loaded rows would
 * @param refused these get an error. Only a table that keeps answers refuses any
 * @param changed these give another answer than before, and no error
 */
public record Questions(
    @JsonProperty("answered") List<String> answered,
    @JsonProperty("refused") List<String> refused,
    @JsonProperty("changed") List<String> changed) {

  /** The specs are of one table, in the order in which rows meet them. */
  public static Questions after(List<MergeSpec> specs) {
    return specs.isEmpty()
        ? new Questions(List.of(), List.of(), List.of())
        : new QuestionSorter(specs).sort();
  }
}
