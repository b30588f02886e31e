package dev.cuvee.controller.state.catalog;

import dev.cuvee.controller.state.zookeeper.MemoryStore;
import dev.cuvee.controller.state.zookeeper.MetadataStore;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.InstantSource;
import java.util.Map;

/** Real catalogs on a store in memory. */
public final class TestCatalog {
  private TestCatalog() {}

  public static Catalog open(InstantSource clock) {
    return open(clock, (type, table, changedFromMs, now) -> Map.of());
  }

  public static Catalog open(InstantSource clock, WatermarkSource watermarks) {
    return open(new MemoryStore(), clock, watermarks);
  }

  public static Catalog open(MetadataStore store, InstantSource clock, WatermarkSource watermarks) {
    Catalog catalog = new Catalog(clock, watermarks);
    try {
      catalog.open(store, () -> {});
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return catalog;
  }

  public static void addTable(Catalog catalog, String schemaJson, String configJson) {
    catalog.update(
        tx ->
            new DefinitionWriter(tx)
                .putTable(TableConfig.parse(configJson, SchemaJson.parse(schemaJson))));
  }
}
