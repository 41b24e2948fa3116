package io.operatortoolkit.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A request to the API server, in the terms of RBAC. A part that does not apply is empty.
 *
 * @param time when the request arrived
 * @param verb {@code get}, {@code list}, {@code watch}, {@code create}, {@code update}, {@code
 *     patch} (which an apply is), {@code delete} or {@code deletecollection}
 * @param group the API group, empty for the core group
 * @param resource the plural name, empty for a request such as discovery
 * @param subresource such as {@code status}
 * @param namespace the namespace in the request
 * @param name the name of the object
 * @param uri the path and query
 * @param code the HTTP status of the reply, or 0 if there has been none
 */
public record ApiRequest(
    Instant time,
    String verb,
    String group,
    String resource,
    String subresource,
    String namespace,
    String name,
    String uri,
    int code) {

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
