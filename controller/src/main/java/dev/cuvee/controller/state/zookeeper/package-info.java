/**
 * Keeps the catalog's bytes in ZooKeeper, for one leader at a time. {@link
 * dev.cuvee.controller.state.zookeeper.Leadership} hands the elected controller a fenced store, and
 * {@link dev.cuvee.controller.state.zookeeper.JournaledStore} lifts ZooKeeper's size limit from it.
 */
package dev.cuvee.controller.state.zookeeper;
