/** Client commands that manage tables. */
package dev.cuvee.cli.admin;
