package io.operatortoolkit.testkit;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ServiceBuilder;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.MutatingWebhook;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.MutatingWebhookConfiguration;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhook;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhookConfiguration;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.WebhookClientConfig;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceConversion;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.WebhookConversion;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Makes the webhook configurations and CRDs that name a Service reach a server on this machine.
 *
 * <p>The Service becomes an {@code ExternalName} for loopback, and those who name it get the local
 * port. Paths, rules and {@code caBundle} stay, and the API server still checks the certificate
 * against the Service's name, so a test covers what a cluster would.
 */
public final class WebhookRoute implements AutoCloseable {
  private final KubernetesClient admin;
  private final String namespace;
  private final String service;
  private final int port;

  private WebhookRoute(KubernetesClient admin, String namespace, String service, int port) {
    this.admin = admin;
    this.namespace = namespace;
    this.service = service;
    this.port = port;
  }

  /**
   * Routes the Service, which is created if it is missing, to a port of 127.0.0.1. Returns when the
   * API server acts on the configurations as they now are.
   *
   * @throws IllegalArgumentException if no configuration or CRD names the Service
   */
  public static WebhookRoute open(ControlPlane plane, String namespace, String service, int port) {
    var route = new WebhookRoute(plane.client(), namespace, service, port);
    route.refresh();
    return route;
  }

  /** Does the same again, for after the Service or a configuration was applied anew. */
  public void refresh() {
    List<Caller> callers = new ArrayList<>(configurations());
    callers.addAll(crds());
    if (callers.isEmpty()) {
      throw new IllegalArgumentException(
          "No webhook configuration or CRD names the Service %s/%s: create them first"
              .formatted(namespace, service));
    }
    admin
        .resource(
            new ServiceBuilder()
                .withNewMetadata()
                .withNamespace(namespace)
                .withName(service)
                .endMetadata()
                .withNewSpec()
                .withType("ExternalName")
                .withExternalName(Port.HOST)
                .endSpec()
                .build())
        .fieldManager("toolkit-testkit")
        .forceConflicts()
        .serverSideApply();
    for (Caller caller : callers) {
      String patch =
          caller.entries().stream()
              .map(
                  entry ->
                      "{\"op\":\"add\",\"path\":\"%s/clientConfig/service/port\",\"value\":%d}"
                          .formatted(entry, port))
              .collect(Collectors.joining(",", "[", "]"));
      admin.resource(caller.object()).patch(PatchContext.of(PatchType.JSON), patch);
    }
    awaitConfigurations();
  }

  /** Returns when the API server, which caches them, acts on all configurations as they now are. */
  public void awaitConfigurations() {
    new AdmissionCanary(admin).awaitConfigurations();
  }

  /**
   * Deletes the webhook configurations that name the Service, since with no server behind them they
   * would fail other tests' requests. CRDs stay.
   */
  @Override
  public void close() {
    configurations().forEach(caller -> admin.resource(caller.object()).delete());
    awaitConfigurations();
  }

  /** An object that names the Service, with the JSON pointers of the entries that do. */
  private record Caller(HasMetadata object, List<String> entries) {}

  private List<Caller> configurations() {
    List<Caller> callers = new ArrayList<>();
    for (var each : admin.resources(MutatingWebhookConfiguration.class).list().getItems()) {
      callers.add(
          caller(each, each.getWebhooks().stream().map(MutatingWebhook::getClientConfig).toList()));
    }
    for (var each : admin.resources(ValidatingWebhookConfiguration.class).list().getItems()) {
      callers.add(
          caller(
              each, each.getWebhooks().stream().map(ValidatingWebhook::getClientConfig).toList()));
    }
    return callers.stream().filter(caller -> !caller.entries().isEmpty()).toList();
  }

  private Caller caller(HasMetadata configuration, List<WebhookClientConfig> entries) {
    return new Caller(
        configuration,
        IntStream.range(0, entries.size())
            .filter(
                i -> {
                  var named = entries.get(i).getService();
                  return named != null && isOurs(named.getNamespace(), named.getName());
                })
            .mapToObj(i -> "/webhooks/" + i)
            .toList());
  }

  private List<Caller> crds() {
    return admin.resources(CustomResourceDefinition.class).list().getItems().stream()
        .filter(
            crd ->
                Optional.ofNullable(crd.getSpec().getConversion())
                    .map(CustomResourceConversion::getWebhook)
                    .map(WebhookConversion::getClientConfig)
                    .map(config -> config.getService())
                    .filter(named -> isOurs(named.getNamespace(), named.getName()))
                    .isPresent())
        .map(crd -> new Caller(crd, List.of("/spec/conversion/webhook")))
        .toList();
  }

  private boolean isOurs(String otherNamespace, String otherName) {
    return namespace.equals(otherNamespace) && service.equals(otherName);
  }
}
