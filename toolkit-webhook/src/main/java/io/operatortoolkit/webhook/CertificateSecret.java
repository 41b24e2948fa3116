package io.operatortoolkit.webhook;

import io.operatortoolkit.core.internal.ApiException;
import io.operatortoolkit.core.internal.ApiResource;
import io.operatortoolkit.core.internal.ApiServer;
import io.operatortoolkit.core.internal.ObjectRef;
import io.operatortoolkit.core.internal.RawObject;
import io.operatortoolkit.core.internal.Redactor;
import io.operatortoolkit.core.internal.Trees;
import io.operatortoolkit.core.internal.TypeId;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads and writes the Secret. A failure is a {@link CertificateTrouble}. */
record CertificateSecret(ApiServer api, ObjectRef ref) {
  static final ApiResource SECRETS =
      new ApiResource(new TypeId("v1", "Secret"), "secrets", true, false);

  static boolean isCertManagers(RawObject secret) {
    return Trees.map(secret.metadata(), "annotations")
            .containsKey("cert-manager.io/certificate-name")
        || Trees.text(secret.controller(), "apiVersion").startsWith("cert-manager.io/");
  }

  Optional<RawObject> read() {
    try {
      return Optional.ofNullable(api.get(ref));
    } catch (ApiException e) {
      throw new CertificateTrouble(e);
    }
  }

  /** Fails as a race unless the Secret is still {@code seen}, or still absent. */
  void write(@Nullable RawObject seen, Credentials credentials) {
    Map<String, Object> secret = Trees.copy(seen == null ? blank() : seen.tree());
    credentials.writeTo(secret);
    try {
      if (seen == null) {
        api.create(ref, secret);
      } else {
        api.update(ref, secret);
      }
    } catch (ApiException e) {
      if (e.getCode() == 409) {
        throw new CertificateTrouble(e);
      }
      // Someone's admission policy may quote what it refuses.
      String message =
          new Redactor().add(new RawObject(secret)).redact(String.valueOf(e.getMessage()));
      throw new CertificateTrouble(
          message.contains("failed calling webhook") ? message + exemption() : message);
    }
  }

  private String exemption() {
    return (". If that webhook is ours, it cannot be served without this Secret. Exempt the"
            + " namespace: add {key: kubernetes.io/metadata.name, operator: NotIn, values: [%s]} to"
            + " the matchExpressions of its namespaceSelector")
        .formatted(ref.key().namespace());
  }

  private Map<String, Object> blank() {
    var metadata = Map.of("namespace", ref.key().namespace(), "name", ref.key().name());
    return Map.of(
        "apiVersion", "v1", "kind", "Secret", "type", "kubernetes.io/tls", "metadata", metadata);
  }

  @Override
  public String toString() {
    return ref.toString();
  }
}
