package io.operatortoolkit.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.net.URLDecoder;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** A request that a proxy has read, named the way the API server would name it. */
final class ProxiedRequest {
  private static final Pattern RESOURCE_PATH =
      Pattern.compile(
          "/(?:api|apis/(?<group>[^/]+))/[^/]+(?<watch>/watch)?"
              + "(?:/namespaces/(?<namespace>[^/]+)(?!/(?:status|finalize)/?$))?"
              + "/(?<resource>[^/]+)(?:/(?<name>[^/]+)(?:/(?<subresource>[^/]+).*)?)?/?");
  private static final Pattern NAME_SELECTOR = Pattern.compile("(?:^|,)metadata\\.name==?([^,]+)");

  private final ApiRequest parsed;
  private volatile byte[] body;
  private volatile int code;

  ProxiedRequest(HttpHead head, byte[] body, KubernetesSerialization json) {
    this.body = body;
    this.parsed = parse(head.method(), head.target(), () -> nameIn(body, json));
  }

  private static ApiRequest parse(String method, String uri, Supplier<String> nameInBody) {
    Instant now = Instant.now();
    var plain = new ApiRequest(now, method.toLowerCase(Locale.ROOT), "", "", "", "", "", uri, 0);
    var path = RESOURCE_PATH.matcher(uri.split("\\?", -1)[0]);
    if (!path.matches()) {
      return plain;
    }
    Function<String, String> part =
        key -> URLDecoder.decode(Objects.toString(path.group(key), "").replace("+", "%2B"), UTF_8);
    String resource = part.apply("resource");
    String name = part.apply("name");
    // The server counts a Namespace as being inside itself.
    String namespace = resource.equals("namespaces") ? name : part.apply("namespace");
    boolean watch = plain.parameter("watch").filter(v -> !v.matches("(?i)false|0")).isPresent();
    String verb =
        switch (method) {
          case "POST" -> "create";
          case "PUT" -> "update";
          case "DELETE" -> name.isEmpty() ? "deletecollection" : "delete";
          case "GET", "HEAD" ->
              path.group("watch") != null || (watch && name.isEmpty())
                  ? "watch"
                  : name.isEmpty() ? "list" : "get";
          default -> plain.verb();
        };
    if (name.isEmpty()) {
      var selector = NAME_SELECTOR.matcher(plain.parameter("fieldSelector").orElse(""));
      name = verb.equals("create") ? nameInBody.get() : selector.find() ? selector.group(1) : "";
    }
    return new ApiRequest(
        now,
        verb,
        part.apply("group"),
        resource,
        part.apply("subresource"),
        namespace,
        name,
        uri,
        0);
  }

  private static String nameIn(byte[] body, KubernetesSerialization json) {
    try {
      Map<?, ?> object = json.unmarshal(new String(body, UTF_8), Map.class);
      return object.get("metadata") instanceof Map<?, ?> metadata
              && metadata.get("name") instanceof String name
          ? name
          : "";
    } catch (RuntimeException notJson) {
      return ""; // Judging the body is the server's job.
    }
  }

  boolean isWatch() {
    return parsed.verb().equals("watch");
  }

  boolean bodyContains(String text) {
    return new String(body, UTF_8).contains(text);
  }

  /** The record keeps every request, and should not keep their bodies. */
  void forgetBody() {
    body = new byte[0];
  }

  void answered(int code) {
    this.code = code;
  }

  ApiRequest describe() {
    return new ApiRequest(
        parsed.time(),
        parsed.verb(),
        parsed.group(),
        parsed.resource(),
        parsed.subresource(),
        parsed.namespace(),
        parsed.name(),
        parsed.uri(),
        code);
  }
}
