package dev.cuvee.broker.answers;

import dev.cuvee.broker.syntax.Parser;
import java.nio.file.Path;
import java.sql.Statement;

/** The DuckDB connection of one query, and the folder that it may read. */
public record Session(Statement statement, Parser parser, Path segmentFolder) {}
