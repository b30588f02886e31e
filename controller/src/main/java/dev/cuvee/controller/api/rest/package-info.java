/**
 * The HTTP server, and what all routes share. Each area implements {@link
 * dev.cuvee.controller.api.rest.Routes} in its own package; {@link
 * dev.cuvee.controller.api.rest.RestServer} turns exceptions into statuses.
 */
package dev.cuvee.controller.api.rest;
