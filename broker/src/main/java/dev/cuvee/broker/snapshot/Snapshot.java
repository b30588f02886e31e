package dev.cuvee.broker.snapshot;

import dev.cuvee.broker.sql.TableView;
import dev.cuvee.proto.SegmentRecord;
import java.util.List;

/**
 * A table's columns and live segments at one version.
 *
 * @param tag names this version to the controller
 * @param directory where the controller keeps the files on its own disk; empty if it does not
 */
public record Snapshot(
    String table,
    String tag,
    String directory,
    List<TableView.Column> columns,
    List<SegmentRecord> segments) {}
