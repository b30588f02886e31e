package dev.cuvee.controller.upkeep.undo;

/**
 * A call to take a task back.
 *
 * @param cascade also undo the later tasks that consumed its outputs
 * @param partial undo the subtasks that can be undone, even if others cannot
 * @param dryRun change nothing
 */
public record UndoRequest(String task, boolean cascade, boolean partial, boolean dryRun) {}
