package dev.cuvee.ingest.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cuvee.format.Json;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** A subtask stores its payload and its report, so their keys must not change. */
final class StoredJobTest {
  @Test
  void aJobKeepsItsStoredForm() throws IOException {
    check(
        FolderJob.class,
        "{'schemaJson':'s','tableJson':'t','configs':{'a':'b'},'resumeAfter':'u'}");
  }

  @Test
  void aReportKeepsItsStoredForm() throws IOException {
    check(
        FolderReport.class,
        "{'loaded':{'rows':1,'metrics':{}},'skippedRows':2,'inputs':[{'version':'v','movedFrom':'m'}],"
            + "'unreadFiles':3,'leftFiles':4,'causes':['c'],'notes':['n'],'resumeAfter':'u'}");
  }

  private static void check(Class<? extends Record> type, String singleQuoted) throws IOException {
    String stored = singleQuoted.replace('\'', '"');
    assertThat(Json.write(Json.readStrict(stored, type))).isEqualTo(stored);
  }
}
