package dev.cuvee.cli.output;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.PrintWriter;

/** Which queries outlive a merge, as text. */
public final class QuestionsText {
  private QuestionsText() {}

  /** Takes the {@code questions} of a preview. */
  public static void print(JsonNode questions, PrintWriter out) {
    print("Still answered, as the loaded rows would", questions.path("answered"), out);
    print("Refused, unless the query reads only raw rows", questions.path("refused"), out);
    print("Answered differently, with no error", questions.path("changed"), out);
  }

  private static void print(String title, JsonNode phrases, PrintWriter out) {
    if (!phrases.isEmpty()) {
      out.printf("%n%s:%n", title);
      phrases.forEach(phrase -> out.println("  " + phrase.asText()));
    }
  }
}
