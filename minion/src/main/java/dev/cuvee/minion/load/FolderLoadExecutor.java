package dev.cuvee.minion.load;

import dev.cuvee.format.Json;
import dev.cuvee.ingest.job.FolderJob;
import dev.cuvee.minion.task.TaskContext;
import dev.cuvee.minion.task.TaskExecutor;
import java.io.IOException;
import java.util.concurrent.CancellationException;

/** Loads the new files of a {@link FolderJob}'s folder, which is local or in S3. */
public final class FolderLoadExecutor implements TaskExecutor {
  private final AllowedFolders allowed;
  private final RowlessFiles rowless = new RowlessFiles();

  public FolderLoadExecutor(AllowedFolders allowed) {
    this.allowed = allowed;
  }

  @Override
  public String taskType() {
    return FolderJob.TASK_TYPE;
  }

  @Override
  public void execute(TaskContext context) throws IOException {
    FolderJob job = Json.readStrict(context.payload(), FolderJob.class);
    InputFolder folder =
        job.isInS3()
            ? new S3Folder(job, new LoadCalls(context), context.scratchDir())
            : new LocalFolder(job.localFolder(), job.selection(), allowed);
    try {
      context.report(Json.write(new FolderLoad(job, folder, rowless, context).run()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The minion is stopping");
    }
  }
}
