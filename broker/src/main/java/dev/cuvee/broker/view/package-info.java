/** A table as one query sees it: its columns, its files, and the SQL that reads them. */
package dev.cuvee.broker.view;
