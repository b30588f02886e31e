package dev.cuvee.controller.state.deepstore;

import java.io.IOException;
import java.time.InstantSource;
import org.junit.jupiter.api.BeforeEach;

class FolderStoreTest extends DeepStoreContract {
  @BeforeEach
  void open() throws IOException {
    root = folder.resolve("store");
    store = new LocalDeepStore(root, InstantSource.system());
  }
}
