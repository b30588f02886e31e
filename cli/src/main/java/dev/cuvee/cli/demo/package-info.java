/** The demo: a throw-away cluster, driven through its REST API as a user would drive it. */
package dev.cuvee.cli.demo;
