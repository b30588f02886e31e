/**
 * Looks after tables. {@code definitions} checks an edit of a schema or a config, {@code retention}
 * cleans up, and {@code undo} and {@code quarantine} repair. Each package's page says where to
 * start.
 */
package dev.cuvee.controller.upkeep;
