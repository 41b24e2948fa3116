<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.operatortoolkit</groupId>
    <artifactId>toolkit-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>toolkit-launcher</artifactId>
  <description>An operator's main: flags, logging, probes, metrics and signals.</description>

  <properties>
    <!-- These tests mostly wait, so two classes run at once, each JVM with its own control plane. -->
    <forkCount>2</forkCount>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.operatortoolkit</groupId>
      <artifactId>toolkit-controller</artifactId>
    </dependency>
    <dependency>
      <groupId>io.operatortoolkit</groupId>
      <artifactId>toolkit-webhook</artifactId>
    </dependency>
    <dependency>
      <groupId>io.operatortoolkit</groupId>
      <artifactId>toolkit-telemetry</artifactId>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-client</artifactId>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-httpclient-jdk</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.httpcomponents.core5</groupId>
      <artifactId>httpcore5</artifactId>
    </dependency>
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
    </dependency>
    <dependency>
      <groupId>org.snakeyaml</groupId>
      <artifactId>snakeyaml-engine</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>jul-to-slf4j</artifactId>
      <version>2.0.20</version>
    </dependency>
    <dependency>
      <groupId>io.operatortoolkit</groupId>
      <artifactId>toolkit-testkit</artifactId>
    </dependency>
    <dependency>
      <groupId>io.operatortoolkit</groupId>
      <artifactId>example-harness</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <configuration>
          <rules>
            <bannedDependencies>
              <includes combine.children="append">
                <include>io.operatortoolkit:toolkit-controller</include>
                <include>io.operatortoolkit:toolkit-webhook</include>
                <include>io.operatortoolkit:toolkit-telemetry</include>
              </includes>
            </bannedDependencies>
          </rules>
        </configuration>
      </plugin>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <configuration>
          <java>
            <!-- The docs show this program as it is laid out here. -->
            <excludes>
              <exclude>src/test/java/Mirror.java</exclude>
            </excludes>
          </java>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
