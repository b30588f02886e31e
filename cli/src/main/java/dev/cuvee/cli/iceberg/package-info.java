/** {@code cuvee iceberg}: the commands for other people's Iceberg tables. */
package dev.cuvee.cli.iceberg;
