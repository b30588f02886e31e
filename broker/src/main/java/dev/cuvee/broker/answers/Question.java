package dev.cuvee.broker.answers;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What one mention of a table needs of the rolled-up rows that it reaches, and how its SELECT must
 * change to read them.
 *
 * @param notFolded if present, why no row may stand for several
 * @param columns the columns and helpers that must be kept, each with the refusal if it is not
 * @param timeTerms each must have one value within every rounded step
 */
record Question(
    Optional<Refusal> notFolded,
    Map<String, Refusal> columns,
    List<TimeTerm> timeTerms,
    List<Edit> edits) {
  /** Puts another expression in the place of a node of the tree. */
  record Edit(JsonNode node, JsonNode replacement) {}
}
