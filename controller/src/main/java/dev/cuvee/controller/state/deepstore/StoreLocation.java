package dev.cuvee.controller.state.deepstore;

import java.io.IOException;
import java.time.InstantSource;

/** Where a deep store is. */
@FunctionalInterface
public interface StoreLocation {
  DeepStore open(InstantSource clock) throws IOException;
}
