/**
 * Runs subtasks, whatever their type. {@link dev.cuvee.minion.worker.WorkLoop} talks to the
 * controller, and {@link dev.cuvee.minion.worker.Slots} takes each attempt from start to commit.
 */
package dev.cuvee.minion.worker;
