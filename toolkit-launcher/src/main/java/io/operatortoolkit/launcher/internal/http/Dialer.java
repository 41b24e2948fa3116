package io.operatortoolkit.launcher.internal.http;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/**
 * Connects a socket to the API server, and checks who answers.
 *
 * @param protocols the TLS versions to offer, or none for the JDK's
 * @param serverName what the certificate must name, if not the URL's host
 * @param timeout for connecting, and again for each step of the handshake
 */
record Dialer(
    SSLContext tls, List<String> protocols, @Nullable String serverName, Duration timeout) {

  /** Returns the socket to talk through. Closing {@code plain} ends that one too, at once. */
  Socket dial(Socket plain, URI server) throws IOException {
    boolean secure = server.getScheme().equalsIgnoreCase("https");
    String host = server.getHost().replace("[", "").replace("]", "");
    int port = server.getPort() >= 0 ? server.getPort() : secure ? 443 : 80;
    int millis = (int) timeout.toMillis();
    try {
      plain.setTcpNoDelay(true);
      plain.connect(new InetSocketAddress(host, port), millis);
    } catch (IOException e) {
      throw (IOException) new ConnectException(e.toString()).initCause(e);
    }
    if (!secure) {
      return plain;
    }
    String name = serverName == null || serverName.isEmpty() ? host : serverName;
    var socket = (SSLSocket) tls.getSocketFactory().createSocket(plain, name, port, true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    // The socket announces only a name that has a dot, and a gateway may route by any.
    if (name.matches("\\p{Alpha}([\\p{Alnum}-]{0,61}\\p{Alnum})?")) {
      parameters.setServerNames(List.of(new SNIHostName(name)));
    }
    if (!protocols.isEmpty()) {
      parameters.setProtocols(protocols.toArray(String[]::new));
    }
    socket.setSSLParameters(parameters);
    socket.setSoTimeout(millis);
    socket.startHandshake();
    socket.setSoTimeout(0);
    return socket;
  }
}
