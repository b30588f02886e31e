/**
 * The OpenAPI description of the REST API, and the page that shows it. Each area's calls are listed
 * in a YAML resource of this package, in the form of an {@link
 * dev.cuvee.controller.api.openapi.Area}. The shapes of answers come from the records that the
 * routes return, and the rights from {@link dev.cuvee.controller.api.rest.Rights}. Start at {@link
 * dev.cuvee.controller.api.openapi.Description}.
 */
package dev.cuvee.controller.api.openapi;
