/** Passes SQL on to one of the live brokers, and lists them. */
package dev.cuvee.controller.api.query;
