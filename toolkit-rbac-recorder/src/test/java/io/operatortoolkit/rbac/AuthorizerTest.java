package io.operatortoolkit.rbac;

import static io.operatortoolkit.rbac.Fixtures.configMap;
import static io.operatortoolkit.rbac.Fixtures.grant;
import static io.operatortoolkit.rbac.Fixtures.owner;
import static io.operatortoolkit.rbac.Fixtures.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.api.model.ServiceAccountBuilder;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.operatortoolkit.rbac.internal.roles.Grant;
import io.operatortoolkit.testkit.Account;
import io.operatortoolkit.testkit.ControlPlane;
import io.operatortoolkit.testkit.ControlPlaneExtension;
import io.operatortoolkit.testkit.TestNamespace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The real authorizer judges the roles that were recorded from one run of an operator. */
@ExtendWith(ControlPlaneExtension.class)
class AuthorizerTest {
  private static final String MERGE = "application/merge-patch+json";

  private final RbacRecorder recorder = new RbacRecorder();
  private KubernetesClient admin;
  private TestNamespace home;
  private RoleLayout layout;

  @BeforeEach
  void record(ControlPlane plane, TestNamespace namespace) {
    admin = plane.client();
    home = namespace;
    layout =
        RoleLayout.named("operator-" + home, home.name())
            .boundTo("operator")
            .fixedName("leases.coordination.k8s.io", "leader")
            .fixedName("secrets", "token")
            .fixedName("configmaps", "first");
    var config = plane.config();
    config.setNamespace(home.name());
    try (KubernetesClient client = recorder.client(config, admin);
        TestNamespace shop = plane.newNamespace()) {
      operate(client, shop.name());
    }
  }

  /** Starts from empty state in a new namespace. Throws at the first request that is denied. */
  private void operate(KubernetesClient client, String shop) {
    admin.leases().inNamespace(home.name()).delete();
    admin.secrets().inNamespace(home.name()).delete();
    HasMetadata policy =
        admin
            .resource(
                new NetworkPolicyBuilder()
                    .withNewMetadata()
                    .withNamespace(shop)
                    .withName("owner")
                    .endMetadata()
                    .build())
            .create();
    HasMetadata stray =
        admin
            .resource(
                new ServiceAccountBuilder()
                    .withNewMetadata()
                    .withNamespace(shop)
                    .withName("stray")
                    .endMetadata()
                    .build())
            .create();

    client.leases().withName("leader").get();
    var lease =
        client
            .resource(new LeaseBuilder().withNewMetadata().withName("leader").endMetadata().build())
            .create();
    client.resource(lease).update();
    client
        .resource(new SecretBuilder().withNewMetadata().withName("token").endMetadata().build())
        .serverSideApply();

    client.configMaps().inAnyNamespace().withLabel("app", "none").list();
    allowed(send(client, "GET", "/api/v1/configmaps?watch=true&labelSelector=app%3Dnone"));
    HasMetadata namespace = client.namespaces().withName(shop).get();
    ConfigMap child = configMap(shop, "child", owner(policy, true), owner(namespace, true));
    client.resource(child).serverSideApply();
    client.resource(child).serverSideApply();
    client.configMaps().inNamespace(shop).withName("first").get();

    stray.getMetadata().setOwnerReferences(List.of(owner(policy, false)));
    client.resource(stray).update();

    String core = "/api/v1/namespaces/" + shop;
    String web = "/apis/apps/v1/namespaces/" + shop + "/deployments/web";
    allowed(send(client, "PATCH", web + "/status", MERGE, "{}"));
    allowed(send(client, "PUT", web + "/scale"));
    allowed(send(client, "POST", "/apis/events.k8s.io/v1/namespaces/" + shop + "/events"));
    allowed(send(client, "PATCH", core + "/events/repeated", MERGE, "{\"count\":2}"));
    allowed(send(client, "POST", core + "/pods/web/eviction"));
    allowed(send(client, "GET", core + "/pods/web/log"));
    allowed(send(client, "DELETE", core + "/pods"));
    allowed(send(client, "GET", "/healthz/ping"));
  }

  private static void allowed(int code) {
    if (code == 403) {
      throw new KubernetesClientException("denied", code, null);
    }
  }

  @Test
  void theYamlIsEnoughOnEmptyState(ControlPlane plane, @TempDir Path directory) throws IOException {
    RbacManifest manifest = recorder.manifest(layout);
    Path file = Files.writeString(directory.resolve("rbac.yaml"), manifest.toYaml());
    manifest.check(file);
    plane.kubectl("apply", "-f", file.toString());
    Account account = home.account("operator");
    RbacRecorder again = new RbacRecorder();
    try (KubernetesClient client = again.client(account.config(), admin);
        TestNamespace shop = plane.newNamespace()) {
      await()
          .atMost(Duration.ofMinutes(1))
          .until(
              () ->
                  send(client, "GET", "/healthz/ping") == 200
                      && send(
                              client,
                              "GET",
                              "/apis/coordination.k8s.io/v1/namespaces/" + home + "/leases/leader")
                          == 200);

      operate(client, shop.name());

      assertThat(again.manifest(layout).toYaml()).isEqualTo(manifest.toYaml());
    } finally {
      admin.rbac().clusterRoleBindings().withName(layout.settings().name()).delete();
      admin.rbac().clusterRoles().withName(layout.settings().name()).delete();
    }
  }

  @Test
  @Tag("once")
  @Tag("slow")
  void withoutAnyOneVerbARequestIsDenied(ControlPlane plane) {
    List<Grant> all = List.copyOf(recorder.manifest(layout).roles().grants());
    assertThat(all).hasSize(23);
    for (Grant taken : all) {
      // The account lives in the operator's namespace, where its Role is.
      Account account = home.account("without-" + all.indexOf(taken));
      grant(account, all.stream().filter(each -> !each.equals(taken)).toList());
      try (TestNamespace shop = plane.newNamespace()) {
        assertThatThrownBy(() -> operate(account.client(), shop.name()), "without %s", taken)
            .isInstanceOfSatisfying(
                KubernetesClientException.class, e -> assertThat(e.getCode()).isEqualTo(403));
      }
    }
    try (TestNamespace shop = plane.newNamespace()) {
      operate(grant(home.account("with-all"), all).client(), shop.name());
    }
  }

  @Test
  void theYamlSaysWhyItHasWhatNoRequestNamed() {
    assertThat(recorder.manifest(layout).toYaml().replace(home.name(), "home"))
        .isEqualTo(
            """
            # Generated from the requests that the operator makes in its tests. Do not edit.
            ---
            apiVersion: rbac.authorization.k8s.io/v1
            kind: ClusterRole
            metadata:
              name: operator-home
            rules:
            # create configmaps: an apply or update may create the object
            - apiGroups: [""]
              resources: [configmaps]
              verbs: [create, list, patch, watch]
            - apiGroups: [""]
              resources: [configmaps]
              resourceNames: [first]
              verbs: [get]
            - apiGroups: [""]
              resources: [events]
              verbs: [patch]
            - apiGroups: [""]
              resources: [namespaces, pods/log]
              verbs: [get]
            # update namespaces/finalizers: a child sets blockOwnerDeletion
            - apiGroups: [""]
              resources: [namespaces/finalizers]
              verbs: [update]
            - apiGroups: [""]
              resources: [pods]
              verbs: [deletecollection]
            - apiGroups: [""]
              resources: [pods/eviction]
              verbs: [create]
            # delete serviceaccounts: a write changes the owners of an existing object
            - apiGroups: [""]
              resources: [serviceaccounts]
              verbs: [delete, update]
            - apiGroups: [apps]
              resources: [deployments/scale]
              verbs: [update]
            - apiGroups: [apps]
              resources: [deployments/status]
              verbs: [patch]
            - apiGroups: [events.k8s.io]
              resources: [events]
              verbs: [create]
            # update networkpolicies.networking.k8s.io/finalizers: a child sets blockOwnerDeletion
            - apiGroups: [networking.k8s.io]
              resources: [networkpolicies/finalizers]
              verbs: [update]
            - nonResourceURLs: [/healthz/ping]
              verbs: [get]
            ---
            apiVersion: rbac.authorization.k8s.io/v1
            kind: ClusterRoleBinding
            metadata:
              name: operator-home
            roleRef:
              apiGroup: rbac.authorization.k8s.io
              kind: ClusterRole
              name: operator-home
            subjects:
            - kind: ServiceAccount
              name: operator
              namespace: home
            ---
            apiVersion: rbac.authorization.k8s.io/v1
            kind: Role
            metadata:
              name: operator-home
              namespace: home
            rules:
            # create secrets[token]: an apply or update may create the object
            - apiGroups: [""]
              resources: [secrets]
              resourceNames: [token]
              verbs: [create, patch]
            - apiGroups: [coordination.k8s.io]
              resources: [leases]
              verbs: [create]
            - apiGroups: [coordination.k8s.io]
              resources: [leases]
              resourceNames: [leader]
              verbs: [get, update]
            ---
            apiVersion: rbac.authorization.k8s.io/v1
            kind: RoleBinding
            metadata:
              name: operator-home
              namespace: home
            roleRef:
              apiGroup: rbac.authorization.k8s.io
              kind: Role
              name: operator-home
            subjects:
            - kind: ServiceAccount
              name: operator
              namespace: home
            """);
  }
}
