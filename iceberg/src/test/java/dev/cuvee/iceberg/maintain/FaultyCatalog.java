package dev.cuvee.iceberg.maintain;

import dev.cuvee.iceberg.lake.LakeIO;
import dev.cuvee.iceberg.lake.Reach;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * One table's metadata in memory. A commit through {@link #faulty} can lose its answer, or arrive
 * late or never.
 */
final class FaultyCatalog {
  private record Request(TableMetadata base, TableMetadata next) {}

  private final LakeIO io = new LakeIO(Map.of(), Reach.ANYWHERE);
  private final Random random;
  private final List<Request> underWay = new ArrayList<>();
  private TableMetadata current;

  FaultyCatalog(TableMetadata first, Random random) {
    this.current = stored(first);
    this.random = random;
  }

  Table reliable() {
    return new BaseTable(new Operations(false), "reliable");
  }

  Table faulty() {
    return new BaseTable(new Operations(true), "faulty");
  }

  /** A request that was given up for lost reaches the catalog. */
  void deliverLate() {
    if (!underWay.isEmpty()) {
      take(underWay.remove(random.nextInt(underWay.size())));
    }
  }

  private boolean take(Request request) {
    boolean isCurrent = request.base.equals(current);
    current = isCurrent ? stored(request.next) : current;
    return isCurrent;
  }

  private static TableMetadata stored(TableMetadata metadata) {
    return TableMetadata.buildFrom(metadata)
        .discardChanges()
        .withMetadataLocation(UUID.randomUUID().toString())
        .build();
  }

  private final class Operations implements TableOperations {
    private final boolean hasFaults;
    private TableMetadata seen = current;

    Operations(boolean hasFaults) {
      this.hasFaults = hasFaults;
    }

    @Override
    public TableMetadata current() {
      return seen;
    }

    /** A late request may arrive between any two calls. */
    @Override
    public TableMetadata refresh() {
      if (hasFaults && random.nextInt(4) == 0) {
        deliverLate();
      }
      seen = current;
      return seen;
    }

    @Override
    public void commit(TableMetadata base, TableMetadata next) {
      int fate = hasFaults ? random.nextInt(4) : 3;
      if (fate == 0) {
        underWay.add(new Request(base, next));
      } else if (fate == 1) {
        take(new Request(base, next));
      } else if (take(new Request(base, next))) {
        seen = current;
        return;
      } else {
        throw new CommitFailedException("The table has changed");
      }
      throw new CommitStateUnknownException(new IOException("No answer"));
    }

    @Override
    public FileIO io() {
      return io;
    }

    @Override
    public String metadataFileLocation(String name) {
      return current.location() + "/metadata/" + name;
    }

    @Override
    public LocationProvider locationProvider() {
      return LocationProviders.locationsFor(current.location(), Map.of());
    }
  }
}
