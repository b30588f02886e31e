/** The executors that run the engine on a subtask's segments, which they fetch as they go. */
package dev.cuvee.minion.merge;
