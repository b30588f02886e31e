package dev.cuvee.controller.work.load;

import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.LoadedFileRecord;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Refuses a file whose amounts are in another currency than those of the table's other files. */
final class LoadedCurrencies {
  private LoadedCurrencies() {}

  /** A table that declares its currencies has checked each file against those instead. */
  static void check(TableSnapshot table, List<LoadedFileRecord> added) {
    if (table.config().ingestion().currencies() != null
        || added.stream().allMatch(loaded -> loaded.getCurrenciesCount() == 0)) {
      return;
    }
    Map<String, String> signs = new HashMap<>();
    table.loadedFiles().stream()
        .filter(loaded -> !loaded.getSuperseded())
        .forEach(loaded -> signs.putAll(loaded.getCurrenciesMap()));
    for (LoadedFileRecord loaded : added) {
      for (Map.Entry<String, String> column : loaded.getCurrenciesMap().entrySet()) {
        String expected = signs.computeIfAbsent(column.getKey(), name -> column.getValue());
        if (!expected.equals(column.getValue())) {
          throw new InvalidInputException(
              "%s: column '%s' is in %s, and other files of the table have it in %s; convert the amounts, or if all are being replaced, name the new sign in ingestionConfig.currencies"
                  .formatted(loaded.getUri(), column.getKey(), column.getValue(), expected));
        }
      }
    }
  }
}
