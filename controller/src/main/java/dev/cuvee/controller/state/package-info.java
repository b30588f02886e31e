/**
 * Everything that is stored. Start at {@link dev.cuvee.controller.state.catalog.Catalog}.
 *
 * <p>{@code catalog} says which tables, segments and tasks exist, and {@code zookeeper} stores it.
 * {@code deepstore} holds the segments' files, and {@code segments} describes a file for the
 * catalog. {@code backup} keeps a copy of the catalog in the deep store.
 */
package dev.cuvee.controller.state;
