/**
 * The HTTP server, and what all routes share. The routes are in the packages beside this one.
 * {@link dev.cuvee.controller.api.rest.RestServer} turns their exceptions into statuses.
 */
package dev.cuvee.controller.api.rest;
