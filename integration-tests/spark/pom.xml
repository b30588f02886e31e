<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, so that Spark gets its own versions of every library. See .ci/spark. -->
  <groupId>dev.cuvee</groupId>
  <artifactId>spark-jars</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>
  <description>Gathers the jars of one Spark with one Iceberg</description>

  <properties>
    <spark.line>4.1</spark.line>
    <spark.version>4.1.4</spark.version>
    <scala.line>2.13</scala.line>
    <iceberg.version>1.12.0</iceberg.version>
    <aws-bundle.version>1.12.0</aws-bundle.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_${scala.line}</artifactId>
      <version>${spark.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.iceberg</groupId>
      <artifactId>iceberg-spark-runtime-${spark.line}_${scala.line}</artifactId>
      <version>${iceberg.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.iceberg</groupId>
      <artifactId>iceberg-aws-bundle</artifactId>
      <version>${aws-bundle.version}</version>
    </dependency>
  </dependencies>

  <build>
    <defaultGoal>dependency:copy-dependencies</defaultGoal>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
        <configuration>
          <includeScope>runtime</includeScope>
          <outputDirectory>${project.build.directory}/${spark.line}</outputDirectory>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>older</id>
      <properties>
        <spark.line>3.5</spark.line>
        <spark.version>3.5.10</spark.version>
        <scala.line>2.12</scala.line>
        <iceberg.version>1.10.2</iceberg.version>
        <aws-bundle.version>1.10.1</aws-bundle.version>
      </properties>
    </profile>
  </profiles>
</project>
