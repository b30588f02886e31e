package dev.cuvee.controller.store;

import java.io.IOException;
import java.time.InstantSource;

/** Where a deep store is. */
@FunctionalInterface
public interface StoreLocation {
  DeepStore open(InstantSource clock) throws IOException;
}
