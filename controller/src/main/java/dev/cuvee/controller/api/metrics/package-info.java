/**
 * What a controller shows at {@code /metrics}. {@link
 * dev.cuvee.controller.api.metrics.CatalogGauges} derives the gauges from one catalog state at each
 * scrape, and {@link dev.cuvee.controller.api.metrics.CommitMeters} counts what transactions have
 * stored.
 */
package dev.cuvee.controller.api.metrics;
