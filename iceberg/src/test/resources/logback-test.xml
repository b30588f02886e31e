<configuration>
  <!-- Tests provoke failures on purpose, so their log goes to a file. -->
  <appender name="file" class="ch.qos.logback.core.FileAppender">
    <file>target/test.log</file>
    <append>false</append>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level [%thread] %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="dev.cuvee" level="INFO"/>
  <root level="WARN">
    <appender-ref ref="file"/>
  </root>
</configuration>
