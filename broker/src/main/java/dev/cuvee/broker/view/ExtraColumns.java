package dev.cuvee.broker.view;

import dev.cuvee.broker.syntax.SqlText;
import dev.cuvee.broker.view.TableView.Column;
import java.util.ArrayList;
import java.util.List;

/** What one query reads beyond the visible columns. */
public final class ExtraColumns {
  private record Helper(String table, Column column) {}

  private final boolean segmentName;
  private final List<Helper> helpers = new ArrayList<>();

  public ExtraColumns(boolean segmentName) {
    this.segmentName = segmentName;
  }

  public boolean segmentName() {
    return segmentName;
  }

  public void add(TableView view, Column helper) {
    helpers.add(new Helper(view.name(), helper));
  }

  public List<Column> helpers(TableView view) {
    return helpers.stream()
        .filter(helper -> helper.table().equals(view.name()))
        .map(Helper::column)
        .distinct()
        .toList();
  }

  public List<String> hiddenColumns(TableView view) {
    List<String> names = new ArrayList<>(helpers(view).stream().map(Column::name).toList());
    if (segmentName) {
      names.add(SqlText.SEGMENT_NAME);
    }
    return names;
  }

  public boolean isEmpty() {
    return !segmentName && helpers.isEmpty();
  }
}
