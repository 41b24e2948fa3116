<!-- The time and the object stand where the toolkit's launcher puts them, so one reader serves both. -->
<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{"yyyy-MM-dd'T'HH:mm:ss.SSSX",UTC}\t%level\t%logger{0}\t%msg\t{"object":"%X{resource.namespace}/%X{resource.name}"}%n</pattern>
    </encoder>
  </appender>
  <root level="info">
    <appender-ref ref="console"/>
  </root>
</configuration>
