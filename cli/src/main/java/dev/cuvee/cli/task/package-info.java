/** The commands that preview, begin, list and wait for tasks. */
package dev.cuvee.cli.task;
