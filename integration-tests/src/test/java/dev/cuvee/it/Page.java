package dev.cuvee.it;

import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.Heading;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.parser.IncludeSourceSpans;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.text.TextContentRenderer;

/** A Markdown file of the manual. */
record Page(Path file, Node document) {
  static Page read(Path file) throws IOException {
    Parser parser = Parser.builder().includeSourceSpans(IncludeSourceSpans.BLOCKS).build();
    return new Page(file, parser.parse(Files.readString(file)));
  }

  /** Those at the top of a checkout, and those in its {@code docs}. */
  static List<Page> allIn(Path checkout) throws IOException {
    List<Page> pages = new ArrayList<>();
    for (Path folder : List.of(checkout, checkout.resolve("docs"))) {
      for (Path file : MoreFiles.listFiles(folder).stream().sorted().toList()) {
        if (MoreFiles.getFileExtension(file).equals("md")) {
          pages.add(read(file.normalize()));
        }
      }
    }
    return pages;
  }

  /** Where its links and pictures lead, within the checkout. */
  List<String> links() {
    return Stream.concat(
            all(Link.class).map(Link::getDestination), all(Image.class).map(Image::getDestination))
        .filter(destination -> !destination.matches("[a-z]+:.*"))
        .toList();
  }

  /** As GitHub names them. */
  Set<String> anchors() {
    Set<String> anchors = new HashSet<>();
    for (Heading heading : all(Heading.class).toList()) {
      String text = TextContentRenderer.builder().build().render(heading);
      String name = text.toLowerCase(Locale.ROOT).replaceAll("(?U)[^\\w -]", "").replace(' ', '-');
      String unique = name;
      for (int repeat = 1; !anchors.add(unique); repeat++) {
        unique = name + "-" + repeat;
      }
    }
    return anchors;
  }

  List<ShellBlock> shellBlocks() {
    return all(FencedCodeBlock.class)
        .filter(ShellBlock::isShell)
        .map(code -> ShellBlock.of(file, code))
        .toList();
  }

  <T extends Node> Stream<T> all(Class<T> type) {
    return descendants(document).filter(type::isInstance).map(type::cast);
  }

  private static Stream<Node> descendants(Node parent) {
    return Stream.iterate(parent.getFirstChild(), child -> child != null, Node::getNext)
        .flatMap(child -> Stream.concat(Stream.of(child), descendants(child)));
  }

  @Override
  public String toString() {
    return file.toString();
  }
}
