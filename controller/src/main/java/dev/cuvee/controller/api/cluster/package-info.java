/** The REST calls about the cluster as a whole: its processes and its stored configs. */
package dev.cuvee.controller.api.cluster;
