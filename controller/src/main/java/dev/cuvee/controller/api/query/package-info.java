/** Finds the live brokers, and passes SQL on to one of them. */
package dev.cuvee.controller.api.query;
