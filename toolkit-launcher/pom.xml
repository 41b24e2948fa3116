<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.operatortoolkit</groupId>
    <artifactId>toolkit-library-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../library-parent</relativePath>
  </parent>

  <artifactId>toolkit-launcher</artifactId>
  <name>${project.artifactId}</name>
  <description>An operator's main: flags, logging, probes, metrics and signals.</description>

  <properties>
    <module.name>launcher</module.name>
    <!-- These tests mostly wait, so three classes run at once, each JVM with its own control plane. -->
    <forkCount>3</forkCount>
    <!-- See the compiler plugin below. -->
    <maven.compiler.release/>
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
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.operatortoolkit</groupId>
      <artifactId>toolkit-transport</artifactId>
    </dependency>
    <!-- Only for the clients that a program builds by itself. -->
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-httpclient-jdk</artifactId>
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
      <artifactId>toolkit-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-client-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.opentelemetry</groupId>
      <artifactId>opentelemetry-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.eclipse.jetty</groupId>
      <artifactId>jetty-server</artifactId>
    </dependency>
    <dependency>
      <groupId>org.eclipse.jetty</groupId>
      <artifactId>jetty-http</artifactId>
    </dependency>
    <dependency>
      <groupId>org.eclipse.jetty</groupId>
      <artifactId>jetty-util</artifactId>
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
      <!-- Signals names sun.misc.Signal. Only in this way does javac not warn of that. -->
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <forceLegacyJavacApi>true</forceLegacyJavacApi>
          <source>17</source>
          <target>17</target>
          <compilerArgs combine.children="append">
            <arg>-XDignore.symbol.file</arg>
            <arg>-Xlint:-options</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <executions>
          <execution>
            <id>no-logging-back-end</id>
            <phase>none</phase>
          </execution>
        </executions>
        <configuration>
          <rules>
            <bannedDependencies>
              <includes combine.children="append">
                <include>io.operatortoolkit:toolkit-core</include>
                <include>io.operatortoolkit:toolkit-transport</include>
                <include>io.operatortoolkit:toolkit-controller</include>
                <include>io.operatortoolkit:toolkit-webhook</include>
                <include>io.operatortoolkit:toolkit-telemetry</include>
              </includes>
            </bannedDependencies>
          </rules>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <configuration>
          <usedDependencies>
            <usedDependency>io.fabric8:kubernetes-httpclient-jdk</usedDependency>
          </usedDependencies>
          <!-- Tests make certificates and operand graphs with what the sibling modules bring. -->
          <ignoredUsedUndeclaredDependencies combine.children="append">
            <ignore>org.bouncycastle</ignore>
            <ignore>io.operatortoolkit:toolkit-operator-dag</ignore>
          </ignoredUsedUndeclaredDependencies>
          <ignoredNonTestScopedDependencies combine.children="append">
            <ignore>org.bouncycastle</ignore>
            <ignore>io.operatortoolkit:toolkit-operator-dag</ignore>
          </ignoredNonTestScopedDependencies>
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
