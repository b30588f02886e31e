/** The REST calls that add, change and delete schemas and tables, and show their health. */
package dev.cuvee.controller.api.tables;
