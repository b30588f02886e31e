/**
 * The read-only Iceberg REST catalog at {@code /iceberg}. Start at {@link
 * dev.cuvee.iceberg.rest.CatalogRoutes}.
 */
package dev.cuvee.iceberg.rest;
