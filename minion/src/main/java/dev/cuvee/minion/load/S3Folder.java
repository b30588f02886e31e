package dev.cuvee.minion.load;

import dev.cuvee.ingest.job.FileFinder;
import dev.cuvee.ingest.job.FolderJob;
import dev.cuvee.ingest.job.LakeTables;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.proto.InputObject;
import dev.cuvee.proto.ListObjectsRequest;
import dev.cuvee.proto.client.SignedDownload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A prefix in S3. The controller lists it, and signs the requests that the minion sends. */
record S3Folder(FolderJob job, LoadCalls controller, Path scratch) implements InputFolder {
  @Override
  public List<ListedFile> list() throws IOException {
    NavigableMap<String, InputObject> objects = listAll();
    LakeTables lakes =
        new LakeTables(
            folder ->
                objects.subMap(folder, folder + Character.MAX_VALUE).keySet().stream()
                    .map(uri -> uri.substring(folder.length()))
                    .toList());
    PathMatcher selection = job.selection();
    int rootLength = job.folderUri().length() + 1;
    List<ListedFile> entries = new ArrayList<>();
    for (InputObject object : objects.values()) {
      String uri = object.getUri();
      boolean isFolderMarker = uri.endsWith("/");
      if (!isFolderMarker
          && !FileFinder.isHidden(uri.substring(rootLength))
          && selection.matches(Path.of(uri))) {
        lakes.refuse(uri);
        entries.add(new ListedFile(uri, uri, object.getBytes(), object.getVersion()));
      }
    }
    return entries;
  }

  private NavigableMap<String, InputObject> listAll() throws IOException {
    NavigableMap<String, InputObject> objects = new TreeMap<>();
    ListObjectsRequest.Builder next = ListObjectsRequest.newBuilder().setFolderUri(job.folderUri());
    List<InputObject> page;
    do {
      page = controller.ask(loads -> loads.listObjects(next.build())).getObjectsList();
      for (InputObject object : page) {
        objects.put(object.getUri(), object);
        next.setAfter(object.getUri());
      }
    } while (!page.isEmpty());
    return objects;
  }

  @Override
  public InputFile.LocalFile fetch(ListedFile entry) throws IOException {
    InputObject object =
        InputObject.newBuilder().setUri(entry.uri()).setBytes(entry.bytes()).build();
    Path copy = Files.createTempFile(scratch, "input", "");
    if (!SignedDownload.copy(
        object, () -> controller.ask(loads -> loads.signObjectRead(object)), copy)) {
      Files.delete(copy);
      throw InputFolder.changed(entry);
    }
    return new InputFile.LocalFile(copy, /* isCopy= */ true);
  }

  /** S3 replaces an object whole, and the download has checked that it read only one version. */
  @Override
  public boolean hasChanged(ListedFile entry) {
    return false;
  }
}
