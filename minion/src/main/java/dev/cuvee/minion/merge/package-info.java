/** Runs the merge engine: on a subtask, whose inputs it fetches, or on local files. */
package dev.cuvee.minion.merge;
