/**
 * Cleans up and repairs: retention, undo and quarantine. Start at {@link
 * dev.cuvee.controller.upkeep.retention.RetentionManager}.
 */
package dev.cuvee.controller.upkeep;
