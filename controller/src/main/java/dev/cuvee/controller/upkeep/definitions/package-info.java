/**
 * Decides whether a schema or a table config may be saved, given the rows that are stored. Start at
 * {@link dev.cuvee.controller.upkeep.definitions.Definitions}.
 */
package dev.cuvee.controller.upkeep.definitions;
