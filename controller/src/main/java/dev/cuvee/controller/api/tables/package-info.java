/** The REST calls that add, change and delete schemas and tables, and the checks of a save. */
package dev.cuvee.controller.api.tables;
