/**
 * Rebuilds a lost catalog from the deep store. Start at {@link
 * dev.cuvee.controller.state.backup.Backups}, which writes, and {@link
 * dev.cuvee.controller.state.backup.Restore}, which reads.
 *
 * <p>The leader keeps a backup of the catalog in the store, and a journal of the changes since. Two
 * rules make that enough: no change is acknowledged before the journal has it, and no file is
 * removed before the journal has the change that stopped using it.
 */
package dev.cuvee.controller.state.backup;
