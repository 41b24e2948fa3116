package io.operatortoolkit.rbac;

import static io.operatortoolkit.rbac.Fixtures.LAYOUT;
import static io.operatortoolkit.rbac.Fixtures.configMap;
import static io.operatortoolkit.rbac.Fixtures.grants;
import static io.operatortoolkit.rbac.Fixtures.owner;
import static io.operatortoolkit.rbac.Fixtures.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.operatortoolkit.testkit.Account;
import io.operatortoolkit.testkit.ControlPlane;
import io.operatortoolkit.testkit.ControlPlaneExtension;
import io.operatortoolkit.testkit.TestNamespace;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(ControlPlaneExtension.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OwnersTest {
  private static final Map<String, String> TYPES =
      Map.of(
          "put", "application/json",
          "apply", "application/apply-patch+yaml",
          "other", "application/apply-patch+yaml",
          "merge", "application/merge-patch+json",
          "strategic", "application/strategic-merge-patch+json",
          "json", "application/json-patch+json");

  private KubernetesClient admin;
  private String namespace;
  private ConfigMap first;
  private ConfigMap second;
  private Account cannotDelete;
  private Account cannotBlock;

  @BeforeAll
  void createOwners(TestNamespace shared) {
    admin = shared.client();
    namespace = shared.name();
    first = admin.resource(configMap(namespace, "first")).create();
    second = admin.resource(configMap(namespace, "second")).create();
    cannotDelete =
        shared.account("a").grant("create,update,patch", "configmaps", "configmaps/finalizers");
    cannotBlock = shared.account("b").grant("create,update,patch,delete", "configmaps");
  }

  /** The child has the owner A, applied by "operator". With a ! an owner blocks deletion. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          put       | "ownerReferences":[<A>]            | false | false
          put       | "labels":{}                        | true  | false
          put       | "ownerReferences":[<A!>]           | true  | true
          put       | "ownerReferences":[<A>,<B>]        | true  | false
          apply     | "ownerReferences":[<A>]            | false | false
          apply     | "labels":{}                        | true  | false
          apply     | "ownerReferences":[<B!>]           | true  | true
          apply     | "resourceVersion":"1","labels":{}  | false | false
          apply     | <SELF>,"resourceVersion":"<VERSION>","ownerReferences":[<A>]   | false | false
          apply     | <SELF>,"resourceVersion":"<VERSION>","ownerReferences":[<B!>]  | true  | true
          apply     | <SELF>,"resourceVersion":"2","ownerReferences":[<B!>]          | false | false
          put       | "resourceVersion":"0","ownerReferences":[<B!>]                 | true  | true
          other     | "labels":{}                        | false | false
          other     | "ownerReferences":[<A>]            | false | false
          other     | "ownerReferences":[<B>]            | true  | false
          merge     | "labels":{"a":"b"}                 | false | false
          merge     | "ownerReferences":[<A>]            | false | false
          merge     | "ownerReferences":null             | true  | false
          merge     | "ownerReferences":[<A>,<B!>]       | true  | true
          strategic | "ownerReferences":[]               | false | false
          strategic | "ownerReferences":null             | true  | false
          strategic | "ownerReferences":[<B!>]           | true  | true
          strategic | "ownerReferences":[{"uid":"<UID>","$patch":"delete"}]          | true | false
          strategic | "ownerReferences":[{"uid":"<UID>","blockOwnerDeletion":true}]  | true | true
          json      | "op":"add","path":"/metadata/labels","value":{}                | false | false
          json      | "op":"test","path":"/metadata/ownerReferences/0/name","value":"first" | false | false
          json      | "op":"replace","path":"/metadata/ownerReferences/0","value":<A> | false | false
          json      | "op":"remove","path":"/metadata/ownerReferences/0"             | true | false
          json      | "op":"add","path":"/metadata/ownerReferences/-","value":<B!>   | true | true
          json      | "op":"move","from":"/metadata/ownerReferences/0","path":"/metadata/ownerReferences/0" | false | false
          json      | "op":"replace","path":"/metadata/ownerReferences/0/blockOwnerDeletion","value":true | true | true
          """)
  void deleteAndFinalizersAreRecordedExactlyWhenTheServerAsksForThem(
      String style, String fields, boolean delete, boolean finalizers) {
    RbacRecorder recorder = new RbacRecorder();
    try (KubernetesClient client = recorder.client(cannotDelete.config(), admin)) {
      assertThat(write(client, style, fields) == 403).as("denied without delete").isEqualTo(delete);
    }
    int code = write(cannotBlock.client(), style, fields);
    assertThat(code).isIn(finalizers ? List.of(403) : List.of(200, 409));

    List<String> recorded = grants(recorder.manifest(LAYOUT));
    assertThat(recorded.contains("Role in home: delete configmaps")).isEqualTo(delete);
    assertThat(recorded.contains("Role in home: update configmaps/finalizers"))
        .isEqualTo(finalizers);
    assertThat(recorded.contains("Role in home: create configmaps"))
        .isEqualTo(style.matches("apply|other") && !fields.contains("<SELF>"));
  }

  private int write(KubernetesClient client, String style, String fields) {
    String name = "child-" + UUID.randomUUID();
    var child =
        admin
            .resource(configMap(namespace, name, owner(first, false)))
            .fieldManager("operator")
            .serverSideApply()
            .getMetadata();
    var json = admin.getKubernetesSerialization();
    String filled =
        fields
            .replace("<A>", json.asJson(owner(first, false)))
            .replace("<A!>", json.asJson(owner(first, true)))
            .replace("<B>", json.asJson(owner(second, false)))
            .replace("<B!>", json.asJson(owner(second, true)))
            .replace("<SELF>", "\"uid\":\"" + child.getUid() + "\"")
            .replace("<VERSION>", child.getResourceVersion())
            .replace("<UID>", first.getMetadata().getUid());
    return send(
        client,
        style.equals("put") ? "PUT" : "PATCH",
        "/api/v1/namespaces/%s/configmaps/%s?fieldManager=%s"
            .formatted(namespace, name, style.equals("other") ? "other" : "operator"),
        TYPES.get(style),
        style.equals("json")
            ? "[{" + filled + "}]"
            : "{\"apiVersion\":\"v1\",\"kind\":\"ConfigMap\",\"metadata\":{\"name\":\"%s\",%s}}"
                .formatted(name, filled));
  }

  @Test
  void anApplyNeedsCreateUnlessItCarriesAUid() {
    RbacRecorder recorder = new RbacRecorder();
    try (KubernetesClient client = recorder.client(cannotDelete.config(), admin)) {
      String path = "/api/v1/namespaces/" + namespace + "/configmaps/absent?fieldManager=operator";
      String yaml = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: absent\n  ";

      assertThat(send(client, "PATCH", path, TYPES.get("apply"), yaml + "uid: gone"))
          .isEqualTo(409);
      assertThat(grants(recorder.manifest(LAYOUT)))
          .containsExactly("Role in home: patch configmaps");

      assertThat(send(client, "PATCH", path, TYPES.get("apply"), yaml + "resourceVersion: '1'"))
          .isEqualTo(201);
      assertThat(grants(recorder.manifest(LAYOUT)))
          .containsExactly("Role in home: create configmaps", "Role in home: patch configmaps");
    }
  }

  @Test
  void anUpdateThatCreatesNeedsCreate(TestNamespace own) {
    RbacRecorder recorder = new RbacRecorder();
    Account account = own.account("a").grant("create,update", "leases.coordination.k8s.io");
    String lease =
        admin
            .getKubernetesSerialization()
            .asJson(new LeaseBuilder().withNewMetadata().withName("l").endMetadata().build());
    try (KubernetesClient client = recorder.client(account.config(), admin)) {
      String path = "/apis/coordination.k8s.io/v1/namespaces/" + own + "/leases/l";
      assertThat(send(client, "PUT", path, "application/json", lease)).isEqualTo(201);
    }
    assertThat(grants(recorder.manifest(LAYOUT)))
        .contains("Role in home: create leases.coordination.k8s.io");
  }

  @Test
  void anOwnersPluralComesFromTheServer(ControlPlane plane) {
    plane.installCrds(
        """
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: mice.example.com}
        spec:
          group: example.com
          scope: Cluster
          names: {kind: Mouse, plural: mice}
          versions:
          - {name: v1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object}}}
        """);
    var mouse =
        new OwnerReferenceBuilder(owner(first, true))
            .withApiVersion("example.com/v1")
            .withKind("Mouse")
            .build();
    RbacRecorder recorder = new RbacRecorder();
    var config = plane.config();
    config.setNamespace(namespace);
    try (KubernetesClient client = recorder.client(config, admin)) {
      client.resource(configMap(namespace, "cheese", mouse)).create();
    }
    assertThat(grants(recorder.manifest(LAYOUT)))
        .containsExactly(
            "ClusterRole: update mice.example.com/finalizers", "Role in home: create configmaps");
  }

  @Test
  void aTestClientThatMayNotReadIsAnErrorAndTheWriteGoesThrough() {
    RbacRecorder recorder = new RbacRecorder();
    try (KubernetesClient client = recorder.client(cannotDelete.config(), cannotDelete.client())) {
      assertThat(client.resource(configMap(namespace, "blind")).serverSideApply()).isNotNull();
    }
    assertThatThrownBy(() -> recorder.manifest(LAYOUT))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContainingAll("patch configmaps[blind]", "HTTP 403", "may read everything");
  }
}
