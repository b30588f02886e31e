package dev.cuvee.broker.syntax;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads and changes the expressions of a syntax tree. */
public final class Expressions {
  private Expressions() {}

  /** Such as {@code FUNCTION}, {@code CAST} or {@code COLUMN_REF}. */
  public static boolean is(JsonNode expression, String kind) {
    return expression.path("class").asText().equals(kind);
  }

  /** Such as {@code COMPARE_EQUAL}, {@code SELECT_NODE} or {@code JOIN}. */
  public static String type(JsonNode node) {
    return node.path("type").asText();
  }

  /** The name of a plain call or an operator, in lower case. Empty for all else, windows too. */
  public static String function(JsonNode expression) {
    return is(expression, "FUNCTION") ? SyntaxTree.lowerCase(expression.path("function_name")) : "";
  }

  public static List<JsonNode> arguments(JsonNode call) {
    return call.path("arguments").valueStream().map(named -> named.path("expression")).toList();
  }

  /** The text of a literal. Empty for any other expression. */
  public static String literalText(JsonNode expression) {
    return expression.at("/literal/text").asText();
  }

  /** The type that a cast gives, in lower case. Empty for any other expression. */
  public static String castType(JsonNode expression) {
    return expression.path("try_cast").asBoolean()
        ? ""
        : SyntaxTree.lowerCase(expression.at("/type_expr/type_name"));
  }

  /** The parts of a condition that are joined by AND. */
  public static Stream<JsonNode> conjuncts(JsonNode condition) {
    return type(condition).equals("CONJUNCTION_AND")
        ? condition.path("children").valueStream().flatMap(Expressions::conjuncts)
        : Stream.of(condition).filter(JsonNode::isObject);
  }

  /** The node and all below it. */
  public static Stream<JsonNode> descendants(JsonNode node) {
    return Streams.stream(Traverser.<JsonNode>forTree(parent -> parent).depthFirstPreOrder(node));
  }

  /** The node and all below it, without what is inside a subquery. */
  public static Stream<JsonNode> outsideSubqueries(JsonNode node) {
    Traverser<JsonNode> walk =
        Traverser.forTree(parent -> type(parent).endsWith("_NODE") ? List.of() : parent);
    return Streams.stream(walk.depthFirstPreOrder(node));
  }

  /**
   * A tree with some nodes replaced. It shares the unchanged parts with the original, so a later
   * edit of a subquery shows in both.
   */
  @SuppressWarnings("ReferenceEquality")
  public static JsonNode substitute(
      JsonNode node, Function<JsonNode, Optional<JsonNode>> replacement) {
    return replacement
        .apply(node)
        .orElseGet(
            () -> {
              List<JsonNode> children =
                  node.valueStream().map(child -> substitute(child, replacement)).toList();
              if (Streams.zip(node.valueStream(), children.stream(), (a, b) -> a == b)
                  .allMatch(same -> same)) {
                return node;
              }
              if (node.isArray()) {
                return JsonNodeFactory.instance.arrayNode().addAll(children);
              }
              ObjectNode copy = JsonNodeFactory.instance.objectNode();
              Iterator<JsonNode> values = children.iterator();
              node.fieldNames().forEachRemaining(name -> copy.set(name, values.next()));
              return copy;
            });
  }

  /** The same expression under another name. It shares its parts with the original. */
  public static ObjectNode withAlias(JsonNode expression, String alias) {
    ObjectNode copy = JsonNodeFactory.instance.objectNode().setAll((ObjectNode) expression);
    return copy.put("alias", alias);
  }

  /** Turns a node of the tree into another expression, and keeps its alias. */
  public static void overwrite(JsonNode node, JsonNode replacement) {
    ObjectNode named = withAlias(replacement, node.path("alias").asText());
    ((ObjectNode) node).removeAll().setAll(named);
  }
}
