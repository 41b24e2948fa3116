<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.operatortoolkit</groupId>
    <artifactId>examples</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>api-key-operator</artifactId>
  <description>An operator that is a few callbacks.</description>

  <properties>
    <main.class>io.operatortoolkit.examples.apikey.ApiKeyOperator</main.class>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.operatortoolkit</groupId>
      <artifactId>toolkit-rbac-recorder</artifactId>
    </dependency>
  </dependencies>
</project>
