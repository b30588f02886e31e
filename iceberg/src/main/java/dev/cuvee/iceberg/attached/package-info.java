/**
 * Puts the work on attached Iceberg tables on the cluster's queue. Start at {@link
 * dev.cuvee.iceberg.attached.IcebergGenerator}.
 */
package dev.cuvee.iceberg.attached;
