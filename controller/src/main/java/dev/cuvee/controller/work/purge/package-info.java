/**
 * PurgeTask and RefreshSegmentTask, which rewrite segments one by one and keep their marks. A
 * segment's {@code examined} marks say which of them have nothing left to do there.
 */
package dev.cuvee.controller.work.purge;
