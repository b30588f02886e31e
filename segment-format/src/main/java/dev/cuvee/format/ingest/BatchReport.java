package dev.cuvee.format.ingest;

import dev.cuvee.format.segment.Ledger;

/**
 * What a minion says of the files that it loaded for a {@link BatchJob}.
 *
 * @param loaded the totals of the rows that it wrote, which the stored outputs must add up to
 */
public record BatchReport(Ledger loaded, long skippedRows) {}
