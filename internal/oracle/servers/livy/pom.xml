<?xml version="1.0" encoding="UTF-8"?>
<!-- Names the Livy server that `make test-servers` installs. Nothing is built. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dagmorph</groupId>
  <artifactId>livy</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.apache.livy</groupId>
      <artifactId>livy-server</artifactId>
      <version>0.7.1-incubating</version>
    </dependency>
  </dependencies>
</project>
