package dev.cuvee.controller.queue.tasks;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The result of scheduling one task type.
 *
 * @param task absent if there was no work
 * @param errorsByTable why planning failed, for each table where it did
 * @param obstacles why work was not queued or cannot start: a stopped queue, a lack of minions, or
 *     segments that are out of reach
 */
public record Scheduled(
    Optional<String> task, Map<String, String> errorsByTable, List<String> obstacles) {}
