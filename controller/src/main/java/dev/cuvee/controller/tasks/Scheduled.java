package dev.cuvee.controller.tasks;

import java.util.Map;
import java.util.Optional;

/**
 * The result of scheduling one task type.
 *
 * @param task absent if there was no work
 * @param errorsByTable why planning failed, for each table where it did
 */
public record Scheduled(Optional<String> task, Map<String, String> errorsByTable) {}
