/** What a task type implements on the minion, and what the minion gives it to work with. */
package dev.cuvee.minion.task;
