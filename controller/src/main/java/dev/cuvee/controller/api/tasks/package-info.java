/** The REST calls that begin, watch and stop tasks, in Pinot's shapes. */
package dev.cuvee.controller.api.tasks;
