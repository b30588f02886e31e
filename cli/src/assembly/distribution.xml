<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>distribution</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <baseDirectory>cuvee-${project.version}</baseDirectory>

  <files>
    <file>
      <source>../bin/cuvee</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>${project.build.directory}/cuvee.jar</source>
      <fileMode>0644</fileMode>
    </file>
    <file>
      <source>${project.build.directory}/THIRD-PARTY.txt</source>
      <fileMode>0644</fileMode>
    </file>
  </files>

  <fileSets>
    <fileSet>
      <directory>..</directory>
      <outputDirectory>.</outputDirectory>
      <includes>
        <include>*.md</include>
        <include>LICENSE</include>
        <include>docs/**</include>
        <include>examples/**</include>
        <include>docker/prometheus/**</include>
      </includes>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
  </fileSets>

  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <fileMode>0644</fileMode>
    </dependencySet>
  </dependencySets>
</assembly>
