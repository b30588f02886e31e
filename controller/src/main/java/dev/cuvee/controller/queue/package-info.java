/**
 * Begins tasks, leases their subtasks to minions and commits the results. Start at {@link
 * dev.cuvee.controller.queue.tasks.TaskQueue}. Package {@code timers} begins tasks by the clock.
 */
package dev.cuvee.controller.queue;
