/**
 * The HTTP API. Each {@link dev.cuvee.controller.rest.Routes} class translates the requests of one
 * area and delegates; {@link dev.cuvee.controller.rest.RestServer} turns exceptions into statuses.
 */
package dev.cuvee.controller.rest;
