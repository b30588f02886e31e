/**
 * The built-in task types, one package each, and the marks that they share. Start at {@link
 * dev.cuvee.controller.work.levels.MergeRollupGenerator}. The planners take a snapshot and an
 * instant, and read neither a clock nor a file.
 */
package dev.cuvee.controller.work;
