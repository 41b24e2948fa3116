package io.operatortoolkit.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.WebSocket;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** A watch of ConfigMaps, over either transport, that notes what it sees. */
final class Events implements AutoCloseable {
  enum Transport {
    HTTP,
    WEBSOCKET
  }

  private final List<String> seen = new CopyOnWriteArrayList<>();
  private final KubernetesSerialization json = new KubernetesSerialization();
  private final StringBuilder pending = new StringBuilder();
  private final Runnable closer;

  Events(KubernetesClient client, Transport transport, String version) {
    String uri =
        "%sapi/v1/namespaces/%s/configmaps?watch=true&resourceVersion=%s"
            .formatted(client.getMasterUrl(), client.getNamespace(), version);
    closer = transport == Transport.HTTP ? overHttp(client, uri) : overWebSocket(client, uri);
  }

  /** Such as "ADDED a", "ERROR 410", and last "ended". */
  List<String> seen() {
    return List.copyOf(seen);
  }

  void awaitExactly(String... expected) {
    Fixtures.eventually().until(() -> seen.size() >= expected.length);
    assertThat(seen).containsExactly(expected);
  }

  private Runnable overHttp(KubernetesClient client, String uri) {
    var http = client.getHttpClient();
    var request = http.newHttpRequestBuilder().uri(uri).forStreaming().build();
    var reply =
        http.consumeBytes(
                request,
                (buffers, flow) -> {
                  buffers.forEach(buffer -> accept(UTF_8.decode(buffer).toString()));
                  flow.consume();
                })
            .join();
    var body = reply.body();
    if (reply.code() != 200) {
      body.cancel();
      throw new IllegalStateException("Refused with " + reply.code());
    }
    var unused = body.done().whenComplete((done, error) -> seen.add("ended"));
    body.consume();
    return body::cancel;
  }

  private Runnable overWebSocket(KubernetesClient client, String uri) {
    var listener =
        new WebSocket.Listener() {
          @Override
          public void onMessage(WebSocket socket, String text) {
            accept(text.strip() + "\n");
            socket.request();
          }

          @Override
          public void onClose(WebSocket socket, int code, String reason) {
            seen.add("ended");
          }

          @Override
          public void onError(WebSocket socket, Throwable error) {
            seen.add("ended");
          }
        };
    WebSocket socket =
        client
            .getHttpClient()
            .newWebSocketBuilder()
            .header("Origin", client.getMasterUrl().toString())
            .uri(URI.create(uri))
            .buildAsync(listener)
            .join();
    return () -> socket.sendClose(1000, "");
  }

  private synchronized void accept(String text) {
    pending.append(text);
    for (int end = pending.indexOf("\n"); end >= 0; end = pending.indexOf("\n")) {
      Map<?, ?> event = json.unmarshal(pending.substring(0, end), Map.class);
      Map<?, ?> object = (Map<?, ?>) event.get("object");
      Object name = ((Map<?, ?>) object.get("metadata")).get("name");
      seen.add(event.get("type") + " " + (name != null ? name : object.get("code")));
      pending.delete(0, end + 1);
    }
  }

  @Override
  public void close() {
    closer.run();
  }
}
