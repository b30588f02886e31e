package dev.cuvee.cli.server;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.filter.Filter;
import ch.qos.logback.core.spi.ContextAwareBase;
import ch.qos.logback.core.spi.FilterReply;

/**
 * Logs to standard error. It is configured in code because Logback's XML reader slows every start.
 */
public final class Logging extends ContextAwareBase implements Configurator {
  /** Fields without a value are left out, and a user's text cannot begin a line of its own. */
  private static final String PATTERN =
      "%d{yyyy-MM-dd'T'HH:mm:ss.SSSX,UTC} %-5level %logger{0}"
          + "%replace( table=%X{table} task=%X{task} subtask=%X{subtask} attempt=%X{attempt})"
          + "{' [a-z]+=(?![^ ])', ''}: %replace(%msg){'[\\r\\n]+', ' '}%n";

  /** Held here, because the JDK forgets the level of a logger that nothing refers to. */
  private static final java.util.logging.Logger GRPC_STREAMS =
      java.util.logging.Logger.getLogger("io.grpc.netty.shaded.io.grpc.netty.NettyServerHandler");

  @Override
  public ExecutionStatus configure(LoggerContext loggers) {
    if (System.getProperty("logback.configurationFile") != null) {
      return ExecutionStatus.INVOKE_NEXT_IF_ANY;
    }
    PatternLayoutEncoder encoder = new PatternLayoutEncoder();
    encoder.setContext(loggers);
    encoder.setPattern(PATTERN);
    encoder.start();
    ConsoleAppender<ILoggingEvent> console = new ConsoleAppender<>();
    console.setContext(loggers);
    console.setTarget("System.err");
    console.setEncoder(encoder);
    console.addFilter(new LostConnectionFilter());
    console.start();

    Logger root = loggers.getLogger(Logger.ROOT_LOGGER_NAME);
    root.addAppender(console);
    root.setLevel(Level.WARN);
    loggers.getLogger("dev.cuvee").setLevel(Level.toLevel(System.getenv("CUVEE_LOG"), Level.WARN));
    // ZooKeeper warns of every retry and every closed connection, each with a stack trace.
    loggers.getLogger("org.apache.zookeeper").setLevel(Level.ERROR);
    // Cluster says once that ZooKeeper is out of reach. These would say it at every retry.
    loggers.getLogger("org.apache.zookeeper.client.StaticHostProvider").setLevel(Level.OFF);
    loggers.getLogger("org.apache.zookeeper.ClientCnxnSocketNIO").setLevel(Level.OFF);
    loggers.getLogger("org.apache.curator").setLevel(Level.ERROR);
    // Iceberg warns of each commit that it retries, with a stack trace.
    loggers.getLogger("org.apache.iceberg").setLevel(Level.ERROR);
    // gRPC warns of each fetch that a stopping minion breaks off.
    GRPC_STREAMS.setLevel(java.util.logging.Level.SEVERE);
    return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
  }

  /** Drops Curator's report of each call that a lost connection cuts short. */
  private static final class LostConnectionFilter extends Filter<ILoggingEvent> {
    @Override
    public FilterReply decide(ILoggingEvent event) {
      IThrowableProxy cause = event.getThrowableProxy();
      boolean lostConnection =
          cause != null
              && event.getLoggerName().startsWith("org.apache.curator.")
              && cause.getClassName().matches(".*(ConnectionLoss|SessionExpired)Exception");
      return lostConnection ? FilterReply.DENY : FilterReply.NEUTRAL;
    }
  }
}
