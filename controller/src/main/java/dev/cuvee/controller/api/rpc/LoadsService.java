package dev.cuvee.controller.api.rpc;

import com.google.common.collect.Range;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.catalog.TableSnapshot;
import dev.cuvee.controller.state.deepstore.S3Inputs;
import dev.cuvee.ingest.Origin;
import dev.cuvee.proto.InputObject;
import dev.cuvee.proto.ListLoadedRequest;
import dev.cuvee.proto.ListObjectsRequest;
import dev.cuvee.proto.LoadedFile;
import dev.cuvee.proto.LoadedFileRecord;
import dev.cuvee.proto.LoadedPage;
import dev.cuvee.proto.LoadsGrpc;
import dev.cuvee.proto.ObjectPage;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SignedRequest;
import io.grpc.stub.StreamObserver;
import java.time.InstantSource;
import java.util.Optional;

/** Tells a minion that loads a folder which files the table has, and lets it read from S3. */
public final class LoadsService extends LoadsGrpc.LoadsImplBase {
  private static final int PAGE_FILES = 2_000;

  private final Catalog catalog;
  private final S3Inputs inputs;
  private final InstantSource clock;

  public LoadsService(Catalog catalog, S3Inputs inputs, InstantSource clock) {
    this.catalog = catalog;
    this.inputs = inputs;
    this.clock = clock;
  }

  @Override
  public void listLoaded(ListLoadedRequest request, StreamObserver<LoadedPage> caller) {
    Replies.answer(caller, () -> loaded(request));
  }

  @Override
  public void listObjects(ListObjectsRequest request, StreamObserver<ObjectPage> caller) {
    Replies.answer(
        caller,
        () ->
            ObjectPage.newBuilder()
                .addAllObjects(inputs.list(request.getFolderUri(), request.getAfter()))
                .build());
  }

  @Override
  public void signObjectRead(InputObject object, StreamObserver<SignedRequest> caller) {
    Replies.answer(caller, () -> inputs.signRead(object.getUri()));
  }

  private LoadedPage loaded(ListLoadedRequest request) {
    TableSnapshot table = catalog.table(request.getTable());
    Range<Long> expired = table.expiredTimes(clock.instant());
    LoadedPage.Builder page =
        LoadedPage.newBuilder()
            .setExpiredFromMs(expired.lowerEndpoint())
            .setExpiredUntilMs(expired.upperEndpoint());
    table
        .loadedFileIndex()
        .after(request.getAfter().getUri(), request.getAfter().getLoadedFileId())
        .filter(file -> Origin.isIn(request.getFolderUri(), file.getUri()))
        .limit(PAGE_FILES)
        .forEach(file -> page.addFiles(describe(table, file)));
    return page.build();
  }

  /**
   * The minion skips a file whose version and settings match these. An empty version never matches,
   * so a quarantined segment is loaded again. Empty settings always match, since new ones cannot
   * apply to a segment that has been merged.
   */
  private static LoadedFile describe(TableSnapshot table, LoadedFileRecord file) {
    Optional<SegmentRecord> own = table.liveSegment(file.getSegmentFile());
    boolean isDamaged = own.filter(SegmentRecord::hasQuarantine).isPresent();
    return LoadedFile.newBuilder()
        .setLoadedFileId(file.getId())
        .setUri(file.getUri())
        .setSha256(file.getSha256())
        .setFileVersion(isDamaged ? "" : file.getFileVersion())
        .setReadWith(own.isPresent() ? file.getReadWith() : "")
        .build();
  }
}
