/**
 * The web console. {@link dev.cuvee.controller.api.console.ConsolePages} serves its files, which
 * are this package's resources, and {@link dev.cuvee.controller.api.console.OverviewRoutes} the
 * summaries that it polls. No answer here grows with a table. The console makes its changes through
 * the same routes as any other client.
 */
package dev.cuvee.controller.api.console;
