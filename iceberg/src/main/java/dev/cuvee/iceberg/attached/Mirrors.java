package dev.cuvee.iceberg.attached;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.iceberg.lake.LakeCatalog;
import dev.cuvee.iceberg.lake.Reach;
import dev.cuvee.iceberg.maintain.Listing;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.Table;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The controller's connections to other catalogs, and what it last saw there. No call holds the
 * lock of our own catalog.
 */
final class Mirrors {
  private static final Logger LOG = LoggerFactory.getLogger(Mirrors.class);
  private static final Duration IDLE_LIFE = Duration.ofHours(1);
  private static final Duration VIEW_LIFE = Duration.ofMinutes(1);

  private final Reach reach;
  private final InstantSource clock;
  private final Cache<Attachment.Connection, LakeCatalog> catalogs =
      CacheBuilder.newBuilder()
          .expireAfterAccess(IDLE_LIFE)
          .<Attachment.Connection, LakeCatalog>removalListener(
              removed -> Uncheck.run(requireNonNull(removed.getValue())::close))
          .build();

  /** By table id, as are the next two. */
  private final Cache<String, Mirror> mirrors =
      CacheBuilder.newBuilder().expireAfterAccess(IDLE_LIFE).softValues().build();

  private final Cache<String, String> failures =
      CacheBuilder.newBuilder().expireAfterWrite(IDLE_LIFE).build();
  private final Cache<String, Boolean> askedLately =
      CacheBuilder.newBuilder().expireAfterWrite(VIEW_LIFE).build();

  /** Its thread ends when it is idle, so it needs no closing. */
  private final Executor background =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("mirror").build());

  private final Set<String> queued = ConcurrentHashMap.newKeySet();

  Mirrors(Reach reach, InstantSource clock) {
    this.reach = reach;
    this.clock = clock;
  }

  LakeCatalog catalog(Attachment.Connection connection) {
    return catalogs
        .asMap()
        .computeIfAbsent(connection, key -> new LakeCatalog(key.uri(), key.properties(), reach));
  }

  /** Each caller gets a table of its own, since a commit changes it. */
  Table load(Attachment attachment) {
    return catalog(attachment.connection()).load(attachment.table());
  }

  /** Looks at the table now. The manifests are read only if they have changed. */
  Mirror refresh(TableSnapshot table) throws IOException {
    try {
      Attachment attachment = Attachment.of(table.config());
      Table loaded = load(attachment);
      Listing listing = known(table).flatMap(last -> last.listing.reusedFor(loaded)).orElse(null);
      Mirror mirror =
          new Mirror(
              table,
              attachment,
              listing == null ? Listing.of(loaded, attachment.policy()) : listing,
              clock.instant());
      mirrors.put(table.id(), mirror);
      failures.invalidate(table.id());
      return mirror;
    } catch (IOException | RuntimeException e) {
      failures.put(table.id(), String.valueOf(e.getMessage()));
      throw e;
    }
  }

  /** The last look, if it suits the caller; otherwise a new one. */
  Mirror where(TableSnapshot table, Predicate<Mirror> suits) throws IOException {
    Optional<Mirror> last = known(table).filter(suits);
    return last.isPresent() ? last.get() : refresh(table);
  }

  /** Never waits, but has the table looked at again about once a minute. */
  Optional<Mirror> lastSeen(TableSnapshot table) {
    if (askedLately.asMap().putIfAbsent(table.id(), true) == null && queued.add(table.id())) {
      background.execute(
          () -> {
            try {
              refresh(table);
            } catch (IOException | RuntimeException e) {
              LOG.warn("Could not look at the attached table {}: {}", table.name(), e.getMessage());
            } finally {
              queued.remove(table.id());
            }
          });
    }
    return known(table);
  }

  Optional<Mirror> known(TableSnapshot table) {
    return Optional.ofNullable(mirrors.getIfPresent(table.id()))
        .filter(mirror -> mirror.configVersion == table.configVersion());
  }

  /** Why the last look failed, if it did. */
  Optional<String> failure(TableSnapshot table) {
    return Optional.ofNullable(failures.getIfPresent(table.id()));
  }
}
