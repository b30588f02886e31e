package dev.cuvee.broker.sql;

import dev.cuvee.broker.sql.TableView.Column;
import java.util.ArrayList;
import java.util.List;

/** What one query reads beyond the visible columns. */
final class ExtraColumns {
  private record Helper(String table, Column column) {}

  private final boolean segmentName;
  private final List<Helper> helpers = new ArrayList<>();

  ExtraColumns(boolean segmentName) {
    this.segmentName = segmentName;
  }

  boolean segmentName() {
    return segmentName;
  }

  void add(TableView view, Column helper) {
    helpers.add(new Helper(view.name(), helper));
  }

  List<Column> helpers(TableView view) {
    return helpers.stream()
        .filter(helper -> helper.table().equals(view.name()))
        .map(Helper::column)
        .distinct()
        .toList();
  }

  List<String> hiddenColumns(TableView view) {
    List<String> names = new ArrayList<>(helpers(view).stream().map(Column::name).toList());
    if (segmentName) {
      names.add(SqlText.SEGMENT_NAME);
    }
    return names;
  }
}
