package dev.cuvee.controller.api.loads;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import com.google.common.io.ByteStreams;
import dev.cuvee.controller.state.deepstore.TempFolder;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.limits.Limit;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.LoadLimits;
import io.javalin.http.ContentTooLargeResponse;
import io.javalin.http.Context;
import io.javalin.http.util.MultipartUtil;
import jakarta.servlet.MultipartConfigElement;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.Part;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipInputStream;

/**
 * One request's files, in a scratch folder that closing removes. The files are numbered, so a name
 * from the client never becomes a path.
 */
final class Uploads implements Closeable {

  private static final long MAX_BYTES = 64L << 30;
  private static final Limit FILES = LoadLimits.LARGEST.jobFiles();
  private static final int MAX_NAME_CHARS = 1_024;

  private final Context request;
  private final Path folder;
  private int fileCount;
  private long bytes;

  Uploads(Context request, Path scratch) throws IOException {
    if (request.req().getContentLengthLong() > MAX_BYTES) {
      throw tooLarge();
    }
    this.request = request;
    this.folder = Files.createDirectories(TempFolder.reserve(scratch));
  }

  private Path newPath() {
    return folder.resolve(String.valueOf(fileCount++));
  }

  /** The files of a multipart form, or else the body itself, under {@code nameOfBody}. */
  List<InputFile> receiveFiles(String nameOfBody) throws IOException {
    if (!request.isMultipartFormData()) {
      return List.of(receive(request.bodyInputStream(), nameOfBody));
    }
    Collection<Part> parts = parts();
    boolean hasFileNames = parts.stream().anyMatch(part -> part.getSubmittedFileName() != null);
    List<InputFile> files = new ArrayList<>();
    for (Part part : parts) {
      String name = part.getSubmittedFileName();
      if (name == null && hasFileNames) {
        throw new InvalidInputException(
            "The form field '" + part.getName() + "' is not a file; give settings in the URL");
      }
      Path path = newPath();
      part.write(path.toAbsolutePath().toString());
      files.add(
          new InputFile(path, withoutPlainFolders(Objects.requireNonNullElse(name, nameOfBody))));
    }
    if (files.isEmpty()) {
      throw new InvalidInputException("The form holds no file");
    }
    return files;
  }

  private Collection<Part> parts() throws IOException {
    var config =
        new MultipartConfigElement(folder.toAbsolutePath().toString(), MAX_BYTES, MAX_BYTES, 0);
    request.req().setAttribute(MultipartUtil.MULTIPART_CONFIG_ATTRIBUTE, config);
    try {
      return request.req().getParts();
    } catch (ServletException e) {
      Throwable cause = Throwables.getRootCause(e);
      throw new InvalidInputException(
          "The multipart form cannot be read: " + cause.getMessage(), e);
    }
  }

  /** The files of a zip archive. The count shows whether the archive is whole. */
  List<InputFile> receiveArchive(int count) throws IOException {
    if (count < 1) {
      throw new InvalidInputException("count must be a number from 1 to " + FILES.max());
    } else if (count > FILES.max()) {
      throw FILES.exceeded().refusalOf("count is " + count);
    }
    List<InputFile> files = new ArrayList<>();
    InputStream body = request.bodyInputStream();
    try (ZipInputStream archive = new ZipInputStream(body)) {
      for (ZipEntry entry; files.size() <= count && (entry = archive.getNextEntry()) != null; ) {
        if (!entry.isDirectory()) {
          files.add(receive(archive, withoutFolders(entry.getName())));
        }
      }
      ByteStreams.exhaust(ByteStreams.limit(body, MAX_BYTES - bytes));
    } catch (InvalidInputException e) {
      throw e;
    } catch (ZipException | EOFException | IllegalArgumentException e) {
      throw new InvalidInputException("The zip archive is damaged: " + e.getMessage(), e);
    }
    if (files.size() != count) {
      throw new InvalidInputException("The body is not a zip archive of " + count + " files");
    }
    return files;
  }

  private InputFile receive(InputStream content, String name) throws IOException {
    if (name.length() > MAX_NAME_CHARS) {
      throw new InvalidInputException(
          "A file's name is over the limit of " + MAX_NAME_CHARS + " characters");
    }
    Path path = newPath();
    try {
      bytes += Files.copy(ByteStreams.limit(content, MAX_BYTES - bytes + 1), path);
    } catch (EOFException e) {
      throw new InvalidInputException("The request is cut short", e);
    }
    if (bytes > MAX_BYTES) {
      throw tooLarge();
    }
    return new InputFile(path, name);
  }

  /** Keeps only the {@code key=value} folders of a client's path, since those give columns. */
  private static String withoutPlainFolders(String path) {
    String name = withoutFolders(path);
    return Splitter.on(CharMatcher.anyOf("/\\"))
            .splitToStream(path.substring(0, path.length() - name.length()))
            .filter(folder -> folder.contains("="))
            .map(folder -> folder + "/")
            .collect(Collectors.joining())
        + name;
  }

  static String withoutFolders(String path) {
    return path.substring(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
  }

  private static ContentTooLargeResponse tooLarge() {
    return new ContentTooLargeResponse("The request is over the limit of 64 GiB; split it");
  }

  /** The request may have committed by now, so a failure is only logged. */
  @Override
  public void close() {
    TempFolder.remove(folder);
  }
}
