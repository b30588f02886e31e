/** The commands that take a task back, and let its times be merged again. */
package dev.cuvee.cli.undo;
