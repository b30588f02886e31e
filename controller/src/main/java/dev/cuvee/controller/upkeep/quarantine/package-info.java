/**
 * Finds damaged and missing segment files, and sets them aside. Minions and brokers only suspect a
 * file; {@link dev.cuvee.controller.upkeep.quarantine.Inspector} reads it, and alone decides.
 */
package dev.cuvee.controller.upkeep.quarantine;
