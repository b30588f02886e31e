/**
 * Finds damaged and missing segment files, and quarantines their segments. Minions and brokers only
 * report a suspect file. {@link dev.cuvee.controller.upkeep.quarantine.Inspector} reads it and
 * decides.
 */
package dev.cuvee.controller.upkeep.quarantine;
