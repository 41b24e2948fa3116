package io.operatortoolkit.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A request to the API server, in the terms of RBAC. A part that does not apply is empty. */
public final class ApiRequest {
  private final Instant time;
  private final String verb;
  private final String group;
  private final String resource;
  private final String subresource;
  private final String namespace;
  private final String name;
  private final String uri;
  private final int code;

  ApiRequest(
      Instant time,
      String verb,
      String group,
      String resource,
      String subresource,
      String namespace,
      String name,
      String uri,
      int code) {
    this.time = time;
    this.verb = verb;
    this.group = group;
    this.resource = resource;
    this.subresource = subresource;
    this.namespace = namespace;
    this.name = name;
    this.uri = uri;
    this.code = code;
  }

  /** When the request arrived. */
  public Instant time() {
    return time;
  }

  /**
   * One of {@code get}, {@code list}, {@code watch}, {@code create}, {@code update}, {@code patch}
   * (which an apply is), {@code delete} or {@code deletecollection}.
   */
  public String verb() {
    return verb;
  }

  /** The API group, empty for the core group. */
  public String group() {
    return group;
  }

  /** The plural name, empty for a request such as discovery. */
  public String resource() {
    return resource;
  }

  /** A subresource, such as {@code status}. */
  public String subresource() {
    return subresource;
  }

  /** The namespace in the request. */
  public String namespace() {
    return namespace;
  }

  /** The name of the object. */
  public String name() {
    return name;
  }

  /** The path and query. */
  public String uri() {
    return uri;
  }

  /** The HTTP status of the reply, or 0 if there has been none. */
  public int code() {
    return code;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ApiRequest that && parts().equals(that.parts());
  }

  @Override
  public int hashCode() {
    return parts().hashCode();
  }

  private List<Object> parts() {
    return List.of(time, verb, group, resource, subresource, namespace, name, uri, code);
  }

  /** Whether the verb is one that changes objects, whatever came of it. */
  public boolean isWrite() {
    return switch (verb) {
      case "create", "update", "patch", "delete", "deletecollection" -> true;
      default -> false;
    };
  }

  /** The decoded value of a query parameter, such as {@code continue} or {@code dryRun}. */
  public Optional<String> parameter(String key) {
    int query = uri.indexOf('?');
    return Stream.of(query < 0 ? new String[0] : uri.substring(query + 1).split("&", -1))
        .map(pair -> pair.split("=", 2))
        .filter(pair -> pair[0].equals(key))
        .map(pair -> pair.length == 1 ? "" : URLDecoder.decode(pair[1], UTF_8))
        .findFirst();
  }

  /** Reads like {@code patch deployments.apps/status shop/web 200}. */
  @Override
  public String toString() {
    String type = resource + (group.isEmpty() ? "" : "." + group);
    return Stream.of(
            verb,
            resource.isEmpty() ? uri : type + (subresource.isEmpty() ? "" : "/" + subresource),
            namespace.isEmpty() ? name : namespace + "/" + name,
            code == 0 ? "unanswered" : Integer.toString(code))
        .filter(part -> !part.isEmpty())
        .collect(Collectors.joining(" "));
  }
}
