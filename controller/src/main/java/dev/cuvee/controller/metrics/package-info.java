/**
 * What a controller shows at {@code /metrics}. {@link dev.cuvee.controller.metrics.CatalogGauges}
 * derives the gauges from one catalog state at each scrape, and {@link
 * dev.cuvee.controller.metrics.CommitMeters} counts what transactions have stored.
 */
package dev.cuvee.controller.metrics;
