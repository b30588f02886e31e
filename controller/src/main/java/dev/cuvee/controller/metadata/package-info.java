/**
 * Keeps the catalog's bytes in ZooKeeper, for one leader at a time. {@link
 * dev.cuvee.controller.metadata.Leadership} hands the elected controller a fenced store, and {@link
 * dev.cuvee.controller.metadata.JournaledStore} lifts ZooKeeper's size limit from it.
 */
package dev.cuvee.controller.metadata;
