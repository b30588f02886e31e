/** What the commands show: aligned tables, JSON and progress. */
package dev.cuvee.cli.output;
