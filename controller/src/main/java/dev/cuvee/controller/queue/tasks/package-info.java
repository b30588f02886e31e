/**
 * The task queue, which knows no task type. A <em>task</em> is all the work that follows from one
 * schedule call; a <em>subtask</em> replaces some segments of one table; an <em>attempt</em> is one
 * grant of a subtask to a minion. A task type plugs in as a {@link
 * dev.cuvee.controller.tasktype.TaskGenerator}. Start at {@link
 * dev.cuvee.controller.queue.tasks.TaskQueue}.
 */
package dev.cuvee.controller.queue.tasks;
