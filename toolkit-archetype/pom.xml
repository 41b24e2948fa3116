<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.operatortoolkit</groupId>
    <artifactId>toolkit-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>toolkit-archetype</artifactId>
  <description>Starts a new operator's project.</description>

  <!-- Its test needs these installed. -->
  <dependencies>
    <dependency>
      <groupId>io.operatortoolkit</groupId>
      <artifactId>toolkit-bom</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.operatortoolkit</groupId>
      <artifactId>toolkit-launcher</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.operatortoolkit</groupId>
      <artifactId>toolkit-rbac-recorder</artifactId>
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
    <resources>
      <resource>
        <directory>src/main/resources</directory>
        <filtering>true</filtering>
      </resource>
    </resources>
    <plugins>
      <!-- Versions are filled in now, between @ signs. The ${...} are for the day it is used. -->
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <configuration>
          <useDefaultDelimiters>false</useDefaultDelimiters>
          <delimiters>
            <delimiter>@@*@@</delimiter>
          </delimiters>
          <addDefaultExcludes>false</addDefaultExcludes>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <addDefaultExcludes>false</addDefaultExcludes>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-invoker-plugin</artifactId>
        <version>3.10.1</version>
        <executions>
          <execution>
            <goals>
              <goal>install</goal>
            </goals>
            <configuration>
              <localRepositoryPath>${project.build.directory}/installed</localRepositoryPath>
              <scope>test</scope>
              <skipInstallation>${skipTests}</skipInstallation>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <maven.home>${maven.home}</maven.home>
            <usual.repository>${settings.localRepository}</usual.repository>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
