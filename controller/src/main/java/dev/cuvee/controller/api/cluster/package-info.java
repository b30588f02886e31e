/** The REST calls about the whole cluster: its processes, stored configs, backup and restore. */
package dev.cuvee.controller.api.cluster;
