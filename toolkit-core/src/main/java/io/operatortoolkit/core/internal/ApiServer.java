package io.operatortoolkit.core.internal;

import static io.operatortoolkit.core.internal.ApiResource.escape;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.opentelemetry.api.OpenTelemetry;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The Kubernetes verbs on raw JSON. A failure throws {@link ApiException}. Thread-safe. */
public final class ApiServer {
  /** As long as an admission webhook may take. */
  public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);

  private static final int PAGE_SIZE = 500;

  private final Transport transport;
  private final Discovery discovery;
  private final Codec codec;
  private final String fieldManager;
  private final String ownNamespace;
  private final Duration timeout;

  public ApiServer(KubernetesClient client, String fieldManager, Duration timeout) {
    this(client, fieldManager, timeout, OpenTelemetry.noop());
  }

  public ApiServer(
      KubernetesClient client, String fieldManager, Duration timeout, OpenTelemetry telemetry) {
    this.transport = new Transport(client, telemetry);
    this.discovery = new Discovery(transport, timeout);
    this.codec = new Codec(client.getKubernetesSerialization());
    this.fieldManager = fieldManager;
    this.ownNamespace = Objects.requireNonNullElse(client.getNamespace(), "default");
    this.timeout = timeout;
  }

  private ApiServer(ApiServer other, String fieldManager, Duration timeout) {
    this.transport = other.transport;
    this.discovery = other.discovery;
    this.codec = other.codec;
    this.fieldManager = fieldManager;
    this.ownNamespace = other.ownNamespace;
    this.timeout = timeout;
  }

  /** The same server, with another limit for each request. */
  public ApiServer within(Duration newTimeout) {
    return new ApiServer(this, fieldManager, newTimeout);
  }

  /** The same server, written to under another field manager. */
  ApiServer as(String manager) {
    return new ApiServer(this, manager, timeout);
  }

  public Discovery discovery() {
    return discovery;
  }

  public Codec codec() {
    return codec;
  }

  public String fieldManager() {
    return fieldManager;
  }

  /** The client's namespace, which is where the program itself lives. */
  public String ownNamespace() {
    return ownNamespace;
  }

  /** Null only if the server says that this very object does not exist. */
  public @Nullable RawObject get(ObjectRef ref) {
    return get(ref, false);
  }

  public @Nullable RawObject get(ObjectRef ref, boolean metadataOnly) {
    HttpRequest.Builder request = transport.request(ref.path(), accept(metadataOnly, ""), timeout);
    try {
      return typed(ref.type(), transport.call("get " + ref, request, timeout));
    } catch (ApiException e) {
      if (e.saysAbsent(ref.key().name())) {
        return null;
      }
      throw e;
    }
  }

  /**
   * Hands over each selected object as it arrives, and returns the list's resource version. No page
   * is held whole.
   */
  public String list(ApiResource resource, Selection selection, Consumer<RawObject> each) {
    String what = describe("list", resource, selection);
    String path = selectionPath(resource, selection) + "limit=" + PAGE_SIZE;
    String next = "";
    while (true) {
      HttpRequest.Builder request =
          transport.request(
              next.isEmpty() ? path : path + "&continue=" + escape(next),
              accept(selection.metadataOnly(), "List"),
              timeout);
      // Inflating is native code, and far cheaper than decrypting the same list whole.
      request.setHeader("Accept-Encoding", "gzip");
      Map<String, Object> page;
      try (ResponseStream body = transport.open(what, request, timeout, timeout);
          InputStream text = body.inflated()) {
        page = Json.parseList(text, item -> each.accept(typed(resource.type(), item)));
        // Reaching the end lets the connection be used again.
        text.readAllBytes();
        body.readAllBytes();
      } catch (IllegalArgumentException | IOException e) {
        throw ApiException.noAnswer(what, "the reply is unreadable: " + e.getMessage());
      }
      next = Trees.text(page, "metadata", "continue");
      if (next.isEmpty()) {
        return Trees.text(page, "metadata", "resourceVersion");
      }
    }
  }

  /**
   * Opens a watch.
   *
   * @param lifetime when the server should end it, in whole seconds
   * @param silence how long a read waits for the next byte
   */
  public WatchStream watch(
      ApiResource resource,
      Selection selection,
      String resourceVersion,
      Duration lifetime,
      Duration silence) {
    String what = describe("watch", resource, selection);
    String path =
        selectionPath(resource, selection)
            + "watch=true&allowWatchBookmarks=true&resourceVersion="
            + escape(resourceVersion)
            + "&timeoutSeconds="
            + Math.max(1, lifetime.toSeconds());
    HttpRequest.Builder request =
        transport
            .request(path, accept(selection.metadataOnly(), ""), lifetime.plus(silence))
            .forStreaming();
    Duration forHeaders = timeout.compareTo(silence) < 0 ? timeout : silence;
    return new WatchStream(
        what, resource.type(), transport.open(what, request, forHeaders, silence));
  }

  public RawObject create(ObjectRef ref, Map<String, Object> object) {
    String path = ref.resource().collectionPath(ref.key().namespace());
    return send("create " + ref, "POST", path + manager(), Transport.JSON, object);
  }

  public RawObject update(ObjectRef ref, Map<String, Object> object) {
    return send("update " + ref, "PUT", ref.path() + manager(), Transport.JSON, object);
  }

  /** A forced server-side apply. */
  public RawObject apply(ObjectRef ref, Map<String, Object> object) {
    String path = ref.path() + manager() + "&force=true";
    return send("apply " + ref, "PATCH", path, "application/apply-patch+yaml", object);
  }

  /** A JSON merge patch of the object, or of its status. */
  public RawObject patch(ObjectRef ref, boolean status, Map<String, Object> patch) {
    return send(
        "patch " + (status ? "the status of " : "") + ref,
        "PATCH",
        ref.path() + (status ? "/status" : "") + manager(),
        "application/merge-patch+json",
        patch);
  }

  /** Returns the object if it lingers, and null if it is gone. */
  public @Nullable RawObject delete(ObjectRef ref, Map<String, Object> preconditions) {
    Map<String, Object> options =
        Map.of("preconditions", preconditions, "propagationPolicy", "Background");
    RawObject reply = send("delete " + ref, "DELETE", ref.path(), Transport.JSON, options);
    return reply.isDeleting() && !reply.isFinished() ? reply : null;
  }

  private RawObject send(
      String what, String method, String path, String contentType, Map<String, Object> body) {
    HttpRequest.Builder request =
        transport
            .request(path, Transport.JSON, timeout)
            .method(method, contentType, escapeForYaml(Json.toText(body)));
    return new RawObject(transport.call(what, request, timeout));
  }

  /**
   * The server reads an apply with a YAML parser, which rejects or folds a few characters that JSON
   * allows bare. They can only be inside strings, where an escape means the same to both.
   */
  private static String escapeForYaml(String json) {
    StringBuilder escaped = null;
    for (int i = 0; i < json.length(); i++) {
      char c = json.charAt(i);
      if ((c >= 0x7f && c <= 0x9f) || c == 0x2028 || c == 0x2029 || c == 0xfeff || c >= 0xfffe) {
        escaped = escaped == null ? new StringBuilder(json.substring(0, i)) : escaped;
        escaped.append("\\u%04x".formatted((int) c));
      } else if (escaped != null) {
        escaped.append(c);
      }
    }
    return escaped == null ? json : escaped.toString();
  }

  private String manager() {
    return "?fieldManager=" + escape(fieldManager);
  }

  /** Items of a list lack their type, and metadata-only ones have another. */
  static RawObject typed(TypeId type, Map<String, Object> object) {
    object.put("apiVersion", type.apiVersion());
    object.put("kind", type.kind());
    return new RawObject(object);
  }

  private static String accept(boolean metadataOnly, String suffix) {
    return metadataOnly
        ? "application/json;as=PartialObjectMetadata" + suffix + ";g=meta.k8s.io;v=v1"
        : Transport.JSON;
  }

  private static String selectionPath(ApiResource resource, Selection selection) {
    String labels = selection.labels().toString();
    String fields = selection.fieldSelector();
    return resource.collectionPath(selection.scope())
        + "?"
        + (labels.isEmpty() ? "" : "labelSelector=" + escape(labels) + "&")
        + (fields.isEmpty() ? "" : "fieldSelector=" + escape(fields) + "&");
  }

  private static String describe(String verb, ApiResource resource, Selection selection) {
    boolean everywhere = !resource.namespaced() || selection.scope().isEmpty();
    return verb + " " + resource + (everywhere ? "" : " in namespace " + selection.scope());
  }
}
