<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.cuvee</groupId>
    <artifactId>cuvee</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>minion</artifactId>
  <description>The worker loop and the task executors</description>

  <dependencies>
    <dependency>
      <groupId>dev.cuvee</groupId>
      <artifactId>common-proto</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.cuvee</groupId>
      <artifactId>segment-format</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.cuvee</groupId>
      <artifactId>ingest</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.cuvee</groupId>
      <artifactId>engine</artifactId>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.curator</groupId>
      <artifactId>curator-test</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.google.jimfs</groupId>
      <artifactId>jimfs</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
