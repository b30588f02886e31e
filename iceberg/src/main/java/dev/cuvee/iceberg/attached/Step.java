package dev.cuvee.iceberg.attached;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cuvee.format.Json;

/**
 * A subtask's payload. It names its batch and not the files, so its size does not grow with them.
 *
 * @param round how many surveys of the task have found all the work that there was
 * @param batch empty for a survey
 */
record Step(@JsonProperty("round") int round, @JsonProperty("batch") String batch) {
  static Step of(String payload) {
    return Json.read(payload, Step.class);
  }

  boolean isSurvey() {
    return batch.isEmpty();
  }
}
