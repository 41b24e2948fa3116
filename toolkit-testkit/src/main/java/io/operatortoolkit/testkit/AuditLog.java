package io.operatortoolkit.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads requests from the API server's audit log.
 *
 * <p>No request can be missed: in blocking mode the server writes a line on receiving one, before
 * it acts. The line with the status may come just after the client has the reply, so a read waits a
 * little for requests that are still open.
 */
final class AuditLog {
  static final String POLICY =
      """
      apiVersion: audit.k8s.io/v1
      kind: Policy
      rules:
      - level: Metadata
        userGroups: ["system:serviceaccounts"]
      """;

  private static final Duration GRACE = Duration.ofSeconds(5);

  private final KubernetesSerialization json = new KubernetesSerialization();
  private final Path file;
  private final String username;
  private final Map<String, ApiRequest> requests = new LinkedHashMap<>();
  private long position;

  /** Starts at the log's present end. */
  AuditLog(Path file, String username) {
    this.file = file;
    this.username = username;
    this.position = file.toFile().length();
  }

  synchronized void clear() {
    readOn();
    requests.clear();
  }

  synchronized List<ApiRequest> requests() {
    readOn();
    // Only these are waited for, or a busy account could keep us here.
    List<String> known = List.copyOf(requests.keySet());
    for (String id : known) {
      while (mayBeAnsweredSoon(requireNonNull(requests.get(id)))) {
        Poll.sleep(5);
        readOn();
      }
    }
    return known.stream().map(id -> requireNonNull(requests.get(id))).toList();
  }

  private static boolean mayBeAnsweredSoon(ApiRequest request) {
    return request.code() == 0 && Instant.now().isBefore(request.time().plus(GRACE));
  }

  private void readOn() {
    try (FileChannel channel = FileChannel.open(file);
        InputStream in = Channels.newInputStream(channel.position(position))) {
      var line = new ByteArrayOutputStream();
      byte[] buffer = new byte[65536];
      for (int count = in.read(buffer); count > 0; count = in.read(buffer)) {
        int start = 0;
        for (int i = 0; i < count; i++) {
          if (buffer[i] == '\n') {
            line.write(buffer, start, i - start);
            position += line.size() + 1;
            accept(line.toString(UTF_8));
            line.reset();
            start = i + 1;
          }
        }
        line.write(buffer, start, count - start);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read the audit log " + file + ": " + e, e);
    }
  }

  private void accept(String line) {
    // The first read can start inside a line, and a killed server can leave half of one.
    int start = line.lastIndexOf("{\"kind\":\"Event\",\"apiVersion\":\"audit.k8s.io/");
    if (start < 0 || !line.contains(username)) {
      return;
    }
    Map<?, ?> event = json.unmarshal(line.substring(start), Map.class);
    String id = text(event, "auditID");
    if (!text(child(event, "user"), "username").equals(username)
        || !(text(event, "stage").equals("RequestReceived") || requests.containsKey(id))) {
      return;
    }
    Map<?, ?> object = child(event, "objectRef");
    requests.put(
        id,
        new ApiRequest(
            Instant.parse(text(event, "requestReceivedTimestamp")),
            text(event, "verb"),
            text(object, "apiGroup"),
            text(object, "resource"),
            text(object, "subresource"),
            text(object, "namespace"),
            text(object, "name"),
            text(event, "requestURI"),
            child(event, "responseStatus").get("code") instanceof Number n ? n.intValue() : 0));
  }

  private static Map<?, ?> child(Map<?, ?> parent, String key) {
    return parent.get(key) instanceof Map<?, ?> map ? map : Map.of();
  }

  private static String text(Map<?, ?> parent, String key) {
    return parent.get(key) instanceof String text ? text : "";
  }
}
