package dev.cuvee.broker.answers;

import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;

/**
 * Why rolled-up rows cannot answer a mention.
 *
 * @param remedy a small change to the query that removes the cause, if there is one
 * @param movedBound if that change only moves a time bound to a step's border, the words for it
 */
record Refusal(String cause, Question.@Nullable Edit remedy, @Nullable String movedBound) {
  Refusal(String cause) {
    this(cause, (Question.Edit) null, null);
  }

  Refusal(String cause, JsonNode node, JsonNode replacement) {
    this(cause, new Question.Edit(node, replacement), null);
  }
}
