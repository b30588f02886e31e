/**
 * Clears away what readers no longer see. A segment that was replaced, deleted or expired first
 * leaves the catalog, then its file moves to the trash, and days later the file is purged.
 */
package dev.cuvee.controller.upkeep.retention;
