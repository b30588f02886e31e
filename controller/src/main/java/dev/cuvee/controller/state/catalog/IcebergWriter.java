package dev.cuvee.controller.state.catalog;

import dev.cuvee.proto.IcebergState;

/** Changes what a table remembers of its Iceberg readers. None of this raises its version. */
public final class IcebergWriter extends TableWriter {
  public IcebergWriter(Transaction tx, String tableName) {
    super(tx, tableName);
  }

  /** Records that readers may load the table until this time. */
  public void extendReads(long untilMs) {
    IcebergState.Builder state =
        table()
            .iceberg()
            .map(IcebergState::toBuilder)
            .orElseGet(() -> IcebergState.newBuilder().setGeneration(tx.newId()));
    put(state.setReadUntilMs(Math.max(untilMs, state.getReadUntilMs())));
  }

  /** Gives up the snapshots that readers have had. The next reader begins a new line of them. */
  public void endGeneration() {
    table()
        .iceberg()
        .ifPresent(
            state ->
                put(
                    IcebergState.newBuilder()
                        .setReadUntilMs(state.getReadUntilMs())
                        .setGeneration(tx.newId())
                        .setGenerationSinceMs(tx.now().toEpochMilli())));
  }

  /**
   * Names new metadata, whose files are durable, unless other metadata has followed {@code basis}.
   */
  public boolean publish(IcebergState basis, String metadataFile, long version) {
    IcebergState state = table().head().getIceberg();
    if (!state.getGeneration().equals(basis.getGeneration())
        || !state.getMetadataFile().equals(basis.getMetadataFile())) {
      return false;
    }
    put(state.toBuilder().setMetadataFile(metadataFile).setVersion(version));
    return true;
  }

  /** A write that changes nothing. It fails on a deposed leader, which then deletes no metadata. */
  public void fence() {
    tx.put(record().setHead(table().head()));
  }

  private void put(IcebergState.Builder state) {
    tx.put(record().setHead(table().head().toBuilder().setIceberg(state)));
  }
}
