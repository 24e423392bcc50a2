<!-- Builds nothing: it names Temporal's time-skipping test server, for Maven to fetch. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>neverlost</groupId>
  <artifactId>time-skipping</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>io.temporal</groupId>
      <artifactId>temporal-test-server</artifactId>
      <version>1.42.0</version>
    </dependency>
  </dependencies>
</project>
