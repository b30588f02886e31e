/**
 * Everything that is stored: the catalog, its home in ZooKeeper, the deep store and the backups.
 * Start at {@link dev.cuvee.controller.state.catalog.Catalog}.
 */
package dev.cuvee.controller.state;
