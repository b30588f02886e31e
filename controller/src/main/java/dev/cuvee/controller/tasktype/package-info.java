/**
 * What a task type gives the controller, and the proof that none can leave out. Start at {@link
 * dev.cuvee.controller.tasktype.TaskGenerator}.
 */
package dev.cuvee.controller.tasktype;
