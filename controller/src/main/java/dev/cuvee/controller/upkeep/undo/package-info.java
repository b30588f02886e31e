/**
 * Takes tasks back, and tells what a segment was made from. Both read the graph whose edges are a
 * table's rewrites, in its lineage and in its history. Start at {@link
 * dev.cuvee.controller.upkeep.undo.Undo}.
 */
package dev.cuvee.controller.upkeep.undo;
