/** The commands that begin tasks and wait for them. */
package dev.cuvee.cli.task;
