package dev.cuvee.it.cluster;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.cli.server.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A whole cluster in this process, on free ports, for all the tests of one class. */
public final class SharedCluster implements BeforeAllCallback, AfterAllCallback {
  private final Supplier<Map<String, String>> settings;
  private final Lifetime lifetime = new Lifetime();
  private Path folder;
  private String url;

  public SharedCluster() {
    this(Map::of);
  }

  /** The settings are asked for at the start, so they may name the class's temporary folder. */
  SharedCluster(Supplier<Map<String, String>> settings) {
    this.settings = settings;
  }

  @Override
  public void beforeAll(ExtensionContext context) throws Exception {
    folder = Files.createTempDirectory("cuvee-cluster");
    Map<String, String> all = new HashMap<>(settings.get());
    all.put("controller.port", "0");
    url = new Servers(all, lifetime).startAll(folder).controller();
  }

  @Override
  public void afterAll(ExtensionContext context) throws IOException {
    lifetime.close();
    MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
  }

  /** The controller's. */
  public String url() {
    return url;
  }

  /** Where the cluster keeps its data. */
  Path folder() {
    return folder;
  }
}
