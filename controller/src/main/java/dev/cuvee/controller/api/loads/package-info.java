/** The REST calls that take a user's file, or segments that were built elsewhere. */
package dev.cuvee.controller.api.loads;
