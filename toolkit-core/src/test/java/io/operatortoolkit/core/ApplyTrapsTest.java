package io.operatortoolkit.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.operatortoolkit.core.internal.api.ApiServer;
import io.operatortoolkit.core.internal.api.HttpApiServer;
import io.operatortoolkit.core.internal.json.Json;
import io.operatortoolkit.core.internal.json.Trees;
import io.operatortoolkit.core.internal.json.TypeId;
import io.operatortoolkit.testkit.ApiRequest;
import io.operatortoolkit.testkit.ControlPlane;
import io.operatortoolkit.testkit.ControlPlaneExtension;
import io.operatortoolkit.testkit.Fault;
import io.operatortoolkit.testkit.FaultProxy;
import io.operatortoolkit.testkit.TestNamespace;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The cases in which a bare server-side apply fails, fights, or does not do what was meant. */
@ExtendWith(ControlPlaneExtension.class)
class ApplyTrapsTest {
  private static final String A_AND_B = "env: [{name: A, value: a}, {name: B, value: b}]";
  private static final String ONLY_A = "env: [{name: A, value: a}]";

  private final ControlPlane plane;
  private final TestNamespace namespace;
  private final KubernetesClient admin;
  private final FaultProxy proxy;
  private final KubernetesClient through;

  ApplyTrapsTest(ControlPlane plane, TestNamespace namespace) {
    this.plane = plane;
    this.namespace = namespace;
    this.admin = namespace.client();
    this.proxy = namespace.newProxy();
    this.through = proxy.client(namespace.account("operator").grantClusterWide("*", "*.*"));
  }

  /** Each call has a new client, which remembers nothing. */
  private GenericKubernetesResource apply(String yaml, ApplyOption... options) {
    return CarefulClient.of(through, "test").apply(Revisions.parse(yaml), options).object();
  }

  private void assertAtRest(String yaml, ApplyOption... options) {
    long before = writes();
    apply(yaml, options);
    assertThat(writes()).isEqualTo(before);
  }

  private long writes() {
    return proxy.requests().stream().filter(ApiRequest::isWrite).count();
  }

  private void createAs(String manager, String yaml) {
    ApiServer server = new HttpApiServer(admin, manager, HttpApiServer.DEFAULT_TIMEOUT);
    GenericKubernetesResource object = Revisions.parse(yaml);
    server.create(
        server.discovery().resolve(TypeId.of(object)).ref(namespace.name(), "a"),
        server.codec().encode(object));
  }

  private void patchAs(String manager, String kind, String patch, String... flags) {
    plane.kubectl(
        Stream.concat(
                Stream.of(
                    "patch",
                    kind,
                    "a",
                    "-n",
                    namespace.name(),
                    "--field-manager=" + manager,
                    "-p",
                    patch.replace('\'', '"')),
                Stream.of(flags))
            .toArray(String[]::new));
  }

  private static String deployment(String spec, String container) {
    return deployment(spec, container, "");
  }

  private static String deployment(String spec, String container, String moreContainers) {
    return """
        {apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {paused: true, selector: {matchLabels: {app: a}},
          template: {metadata: {labels: {app: a}}, spec: {containers: [{name: main, image: a, %s}, %s]}}, %s}}
        """
        .formatted(container, moreContainers, spec);
  }

  private static List<Object> containers(GenericKubernetesResource workload) {
    return Trees.list(workload.getAdditionalProperties(), "spec", "template", "spec", "containers");
  }

  private static List<String> variables(GenericKubernetesResource workload) {
    return Trees.list(containers(workload).get(0), "env").stream()
        .map(variable -> Trees.text(variable, "name"))
        .toList();
  }

  /** Installs a kind in these versions, of which the last is stored. */
  private void installThing(String... specsOfVersions) {
    String versions =
        IntStream.range(0, specsOfVersions.length)
            .filter(i -> !specsOfVersions[i].isEmpty())
            .mapToObj(
                i ->
                    "{name: v%d, served: true, storage: %s, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, %s}}}}}"
                        .formatted(i + 1, i == specsOfVersions.length - 1, specsOfVersions[i]))
            .collect(Collectors.joining(", "));
    plane.installCrds(
        """
        ---
        {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.%1$s.example.com},
          spec: {group: %1$s.example.com, scope: Namespaced, names: {kind: Thing, plural: things}, versions: [%2$s]}}
        """
            .formatted(namespace.name(), versions));
  }

  private String thing(int version, String spec) {
    return "{apiVersion: %s.example.com/v%d, kind: Thing, metadata: {name: a}, spec: %s}"
        .formatted(namespace.name(), version, spec);
  }

  @Test
  void anAggregatedRoleIsWrittenOnce() {
    String name = namespace.name();
    String role =
        "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %1$s}, rules: [], aggregationRule: {clusterRoleSelectors: [{matchLabels: {into: %1$s}}]}}"
            .formatted(name);
    admin
        .resource(
            Revisions.parse(
                "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %1$s-part, labels: {into: %1$s}}, rules: [{apiGroups: [a], resources: [b], verbs: [get]}]}"
                    .formatted(name)))
        .create();
    apply(role);
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> !admin.rbac().clusterRoles().withName(name).get().getRules().isEmpty());

    assertAtRest(role);
    assertThat(writes()).isEqualTo(1);
  }

  @Test
  void thePlatformsPullSecretStaysWhileOursComeAndGo() {
    String account =
        "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}, imagePullSecrets: [%s]}";
    apply(account.formatted("{name: ours}"));
    patchAs(
        "platform",
        "serviceaccount",
        "{'imagePullSecrets':[{'name':'theirs'},{'name':'ours'}]}",
        "--type=merge");

    for (List<String> ours :
        List.of(List.of("ours"), List.of("new"), List.<String>of(), List.of("ours"))) {
      String wanted =
          account.formatted(
              ours.stream().map(name -> "{name: " + name + "}").collect(Collectors.joining()));
      assertThat(Trees.list(apply(wanted).getAdditionalProperties(), "imagePullSecrets"))
          .map(secret -> Trees.text(secret, "name"))
          .containsExactlyElementsOf(Stream.concat(Stream.of("theirs"), ours.stream()).toList());
      assertAtRest(wanted);
    }
  }

  @Test
  void anInjectedCaIsNotReplacedByThePlaceholder() {
    String configuration =
        """
        {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: %s},
          webhooks: [{name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {caBundle: "", service: {name: a, namespace: a}}}]}
        """
            .formatted(namespace.name());
    apply(configuration);
    plane.kubectl(
        "patch",
        "validatingwebhookconfiguration",
        namespace.name(),
        "-p",
        "{\"webhooks\":[{\"name\":\"a.example.com\",\"clientConfig\":{\"caBundle\":\"AA==\"}}]}");

    assertAtRest(configuration);
  }

  @Test
  void aNoteSparesTheWriteAndHidesNeitherAChangeNorDrift() {
    installThing(
        "properties: {routes: {type: array, items: {type: object, properties: {to: {type: string}, weight: {type: integer, default: 1}}}}}");
    String plain = thing(1, "{routes: [{to: a}]}");
    apply(thing(1, "{routes: [{to: a, weight: 5}]}"));
    assertThat(writes()).isEqualTo(1);

    assertThat(Json.toText(Revisions.content(apply(plain)))).contains("\"weight\":1");
    assertAtRest(plain);
    patchAs(
        "someone",
        "things." + namespace.name() + ".example.com",
        "{'spec':{'routes':[{'to':'a','weight':9}]}}",
        "--type=merge");
    long before = writes();
    assertThat(Json.toText(Revisions.content(apply(plain)))).contains("\"weight\":1");
    apply(thing(1, "{routes: [{to: b}]}"));
    assertThat(writes()).isEqualTo(before + 2);
  }

  @Test
  void aNullIsStoredWhereTheSchemaAllowsItAndLeftOutElsewhere() {
    installThing(
        "properties: {name: {type: string}, values: {type: object, x-kubernetes-preserve-unknown-fields: true}}");
    for (String spec :
        List.of(
            "{values: {limits: {cpu: null}}}",
            "{name: null, values: {limits: {cpu: null}}}",
            "{undeclared: null, another: null, values: {limits: {cpu: null}}}")) {
      assertThat(Json.toText(Revisions.content(apply(thing(1, spec))).get("spec")))
          .isEqualTo("{\"values\":{\"limits\":{\"cpu\":null}}}");
      assertAtRest(thing(1, spec));
    }
    assertThat(Json.toText(Revisions.content(apply(thing(1, "{values: {limits: {memory: 1}}}")))))
        .doesNotContain("cpu");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      env: [{name: A}, {name: A}]       | env: duplicate entries for key [name="A"]
      colour: red                       | colour: field not declared in schema
      ports: [{containerPort: http}]    | containerPort
      resources: {limits: {cpu: lots}}  | quantities must match
      imagePullPolicy: Sometimes        | imagePullPolicy
      """)
  void aMistakeIsTheUsersWhateverItsCode(String container, String words) {
    for (int existing = 0; existing < 2; existing++) {
      assertThatThrownBy(() -> apply(deployment("", container)))
          .isInstanceOfSatisfying(
              TerminalException.class, e -> assertThat(e.reason()).isEqualTo("Invalid"))
          .hasMessageContaining(words);
      apply(deployment("", ""));
    }
  }

  @Test
  void anObjectThatIsTooLargeIsTheUsersMistakeAndAFailingServerIsNot() {
    for (int size : List.of(2_000_000, 4_000_000)) {
      GenericKubernetesResource large = Revisions.parse(deployment("", "args: [x]"));
      Trees.list(containers(large).get(0), "args").add("x".repeat(size));
      assertThatThrownBy(() -> CarefulClient.of(admin, "test").apply(large))
          .isInstanceOf(TerminalException.class);
    }
    proxy.on("patch", "deployments").answer(500);
    assertThatThrownBy(() -> apply(deployment("", "")))
        .isInstanceOf(KubernetesClientException.class);
  }

  @Test
  void anImmutableFieldIsKnownWhateverTheCrdsRuleSays() {
    installThing(
        """
        properties: {zone: {type: string, x-kubernetes-validations: [{rule: self == oldSelf, message: a thing stays where it is}]},
          size: {type: integer, x-kubernetes-validations: [{rule: self != 13, message: thirteen is immutable bad luck}]}}""");
    apply(thing(1, "{zone: a, size: 1}"));

    Map.of(
            "{zone: b, size: 1}",
            "Immutable",
            "{zone: a, size: 13}",
            "Invalid",
            "{zone: b, size: 13}",
            "Invalid")
        .forEach(
            (spec, reason) ->
                assertThatThrownBy(() -> apply(thing(1, spec)))
                    .isInstanceOfSatisfying(
                        TerminalException.class,
                        e -> assertThat(e.reason()).as(spec).isEqualTo(reason)));
  }

  @Test
  void aClashWithAnotherManagersFieldIsNotImmutability() {
    apply(deployment("", "resources: {requests: {cpu: 1}}"));
    patchAs(
        "sizer",
        "deployment",
        "{'spec':{'template':{'spec':{'containers':[{'name':'main','resources':{'limits':{'cpu':'2'}}}]}}}}");
    installThing(
        "properties: {size: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf, message: it only grows}]}}");
    apply(thing(1, "{size: 1}"));
    patchAs(
        "resizer",
        "things." + namespace.name() + ".example.com",
        "{'spec':{'size':2}}",
        "--type=merge");

    for (String clashing :
        List.of(deployment("", "resources: {requests: {cpu: 3}}"), thing(1, "{size: 1}"))) {
      assertThatThrownBy(() -> apply(clashing))
          .isInstanceOfSatisfying(
              TerminalException.class, e -> assertThat(e.reason()).isEqualTo("Invalid"));
    }
  }

  @Test
  void anEmptyProtocolAndARoundedQuantityComeToRest() {
    for (String object :
        List.of(
            deployment(
                "replicas: 0",
                "ports: [{containerPort: 80, protocol: ''}], resources: {limits: {cpu: 0.0001}}"),
            "{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{port: 80, protocol: ''}]}}")) {
      apply(object);
      assertAtRest(object);
    }
  }

  @Test
  void aProbeThatSomeoneHasTunedCanBeDropped() {
    apply(deployment("", "livenessProbe: {tcpSocket: {port: 80}}"));
    patchAs(
        "kubectl-edit",
        "deployment",
        "{'spec':{'template':{'spec':{'containers':[{'name':'main','livenessProbe':{'timeoutSeconds':9}}]}}}}");

    assertThat(Trees.map(containers(apply(deployment("", ""))).get(0)))
        .doesNotContainKey("livenessProbe");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void aTakeoverGoesOnAfterAnyOfItsWritesHasFailed(int passing) {
    createAs("manager", deployment("replicas: 0", A_AND_B));
    Fault failing = proxy.on("patch", "deployments").after(passing).answer(500);
    assertThatThrownBy(() -> apply(deployment("", ONLY_A), ApplyOption.TAKE_OVER))
        .hasMessageContaining("500");
    failing.lift();

    GenericKubernetesResource live = apply(deployment("", ONLY_A), ApplyOption.TAKE_OVER);

    assertThat(variables(live)).containsExactly("A");
    assertThat(live.getMetadata().getAnnotations().keySet())
        .noneMatch(key -> key.startsWith("operatortoolkit.io/"));
    assertAtRest(deployment("", ONLY_A));
  }

  @Test
  void aTakeoverThatIsRefusedLeavesTheObjectAStrangers() {
    createAs("manager", deployment("replicas: 0", A_AND_B));

    assertThatThrownBy(() -> apply(deployment("", "colour: red"), ApplyOption.TAKE_OVER))
        .isInstanceOf(TerminalException.class);
    assertThatThrownBy(
            () ->
                apply(
                    deployment("", "")
                        .replace("{containers", "{activeDeadlineSeconds: 1, containers"),
                    ApplyOption.TAKE_OVER,
                    ApplyOption.WHOLE))
        .hasMessageContaining("Forbidden");

    assertThatThrownBy(() -> apply(deployment("", ""))).isInstanceOf(NotOursException.class);
  }

  @Test
  void aCustomResourceLosesItsFormerManagersFieldsOnlyIfOursAreTheWhole() {
    installThing("x-kubernetes-preserve-unknown-fields: true");
    String things = "things." + namespace.name() + ".example.com";
    for (ApplyOption option : List.of(ApplyOption.TAKE_OVER, ApplyOption.WHOLE)) {
      createAs("manager", thing(1, "{size: 1, backup: b, extra: {a: b}}"));
      patchAs("injector", things, "{'spec':{'extra':{'injected':'yes'}}}", "--type=merge");

      assertThat(
              Revisions.content(apply(thing(1, "{size: 1}"), ApplyOption.TAKE_OVER, option))
                  .get("spec"))
          .isEqualTo(
              option == ApplyOption.WHOLE
                  ? Map.of("size", 1L, "extra", Map.of("injected", "yes"))
                  : Map.of(
                      "size", 1L, "backup", "b", "extra", Map.of("a", "b", "injected", "yes")));
      plane.kubectl("delete", things, "a", "-n", namespace.name());
    }
  }

  @Test
  void aPartOfAServiceLeavesTheRest() {
    createAs(
        "manager",
        "{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {type: NodePort, selector: {app: a}, ports: [{port: 80, targetPort: 81}]}}");

    assertThat(
            Json.toText(
                Revisions.content(
                    apply(
                        "{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{port: 80, targetPort: 81}]}}",
                        ApplyOption.TAKE_OVER))))
        .contains("NodePort", "selector");
  }

  @Test
  void aTakeoverEndsThoughTheRemovalIsDenied() {
    createAs("manager", deployment("replicas: 0", A_AND_B));
    proxy
        .on("patch", "deployments")
        .where(request -> request.parameter("force").isEmpty())
        .answer(403);

    assertThat(variables(apply(deployment("", ONLY_A), ApplyOption.TAKE_OVER)))
        .containsExactly("A", "B");
    assertAtRest(deployment("", ONLY_A));
  }

  @Test
  void anImmutableFieldThatAFormerManagerSharesStaysWhenWeDropIt() {
    String claim =
        "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, %s}}";
    createAs("kubectl-client-side-apply", claim.formatted("storageClassName: fast"));
    apply(claim.formatted("storageClassName: fast"), ApplyOption.TAKE_OVER, ApplyOption.WHOLE);

    assertThat(Json.toText(Revisions.content(apply(claim.formatted(""))))).contains("fast");
    assertAtRest(claim.formatted(""));
  }

  @Test
  void aRuleThatCanSeeTheStatusIsNotImmutability() {
    // A rule can name a field from Kubernetes 1.28 on.
    String fieldPath = ServerVersions.minor(plane.client()) >= 28 ? "fieldPath: .spec.size," : "";
    plane.installCrds(
        """
        ---
        {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.%1$s.example.com},
          spec: {group: %1$s.example.com, scope: Namespaced, names: {kind: Thing, plural: things}, versions: [{name: v1, served: true, storage: true, subresources: {status: {}},
            schema: {openAPIV3Schema: {type: object, properties: {status: {type: object, properties: {busy: {type: boolean}}},
              spec: {type: object, properties: {size: {type: integer}, zone: {type: string, x-kubernetes-validations: [{rule: self == oldSelf, message: it stays put}]}}}},
              x-kubernetes-validations: [{rule: "!has(oldSelf.status) || self.spec.size == oldSelf.spec.size", %2$s message: wait for the backup}]}}}]}}
        """
            .formatted(namespace.name(), fieldPath));
    apply(thing(1, "{size: 1, zone: a}"));
    patchAs(
        "controller",
        "things." + namespace.name() + ".example.com",
        "{'status':{'busy':true}}",
        "--type=merge",
        "--subresource=status");

    Map.of("{size: 2, zone: a}", "Invalid", "{size: 1, zone: b}", "Immutable")
        .forEach(
            (spec, reason) ->
                assertThatThrownBy(() -> apply(thing(1, spec)))
                    .isInstanceOfSatisfying(
                        TerminalException.class,
                        e -> assertThat(e.reason()).as(e.getMessage()).isEqualTo(reason)));
  }

  @Test
  void takingOverAServiceAccountLeavesWhatThePlatformHasAdded() {
    String account =
        "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}, imagePullSecrets: [{name: ours}]}";
    createAs("kubectl-client-side-apply", account);
    patchAs(
        "platform",
        "serviceaccount",
        "{'imagePullSecrets':[{'name':'ours'},{'name':'pull'}],'secrets':[{'name':'token'}]}");

    assertThat(
            Json.toText(
                Revisions.content(apply(account, ApplyOption.TAKE_OVER, ApplyOption.WHOLE))))
        .contains("\"pull\"", "\"token\"");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{pin: 4711}", "{a: {password: x4711}}", "[x4711]"})
  void aSecretsValueOfTheWrongTypeIsNotQuoted(String data) {
    assertThatThrownBy(
            () -> apply("{apiVersion: v1, kind: Secret, metadata: {name: a}, data: " + data + "}"))
        .hasMessageContaining(".data")
        .hasMessageNotContaining("4711");
  }

  @Test
  void anAlternativeThatSomeoneHasChosenByHandGivesWayToOurs() {
    String probed =
        deployment(
            "strategy: {type: Recreate}", "livenessProbe: {tcpSocket: {port: 80}}, " + ONLY_A);
    apply(probed);
    patchAs(
        "kubectl-edit",
        "deployment",
        "{'spec':{'strategy':{'type':'RollingUpdate','rollingUpdate':{'maxSurge':3}},'template':{'spec':{'containers':[{'name':'main',"
            + "'livenessProbe':{'tcpSocket':null,'exec':{'command':['true']}},'env':[{'name':'A','value':null,'valueFrom':{'fieldRef':{'fieldPath':'metadata.name'}}},{'name':'EXTRA'}]}]}}}}");

    GenericKubernetesResource repaired = apply(probed);

    assertThat(Json.toText(Revisions.content(repaired)))
        .contains("tcpSocket", "Recreate")
        .doesNotContain("exec", "rollingUpdate", "valueFrom");
    assertThat(variables(repaired)).containsExactly("A", "EXTRA");
    assertAtRest(probed);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFormerOperatorsFieldsBecomeOursAndThoseOfAnAutoscalerAndAnInjectorDoNot(
      boolean droppedAtOnce) {
    createAs(
        "manager", deployment("replicas: 0", A_AND_B + ", livenessProbe: {tcpSocket: {port: 80}}"));
    patchAs("autoscaler", "deployment", "{'spec':{'replicas':6}}", "--subresource=scale");
    patchAs(
        "injector",
        "deployment",
        "{'spec':{'template':{'spec':{'containers':[{'name':'main','env':[{'name':'INJECTED'}],'resources':{'requests':{'cpu':'1'}}},{'name':'proxy','image':'b'}]}}}}");
    if (!droppedAtOnce) {
      apply(
          deployment("", A_AND_B + ", livenessProbe: {tcpSocket: {port: 80}}"),
          ApplyOption.TAKE_OVER);
    }

    GenericKubernetesResource live =
        apply(
            deployment("", ONLY_A + ", livenessProbe: {httpGet: {port: 80}}"),
            ApplyOption.TAKE_OVER);

    assertThat(variables(live)).containsExactlyInAnyOrder("A", "INJECTED");
    assertThat(containers(live)).hasSize(2);
    assertThat(Json.toText(Revisions.content(live)))
        .contains("\"replicas\":6", "\"cpu\":\"1\"", "httpGet")
        .doesNotContain("tcpSocket");
  }

  @Test
  void aFieldThatTheFirstReleaseCameToShareWithKubectlCanBeDropped() {
    createAs(
        "kubectl-client-side-apply",
        deployment("replicas: 0", A_AND_B, "{name: helper, image: b}"));
    admin
        .resource(Revisions.parse(deployment("replicas: 0", A_AND_B, "{name: helper, image: b}")))
        .fieldManager("test")
        .serverSideApply();

    GenericKubernetesResource live = apply(deployment("replicas: 0", ONLY_A));

    assertThat(variables(live)).containsExactly("A");
    assertThat(containers(live)).hasSize(1);
    assertAtRest(deployment("replicas: 0", ONLY_A));
  }

  @Test
  void aContainerThatAnotherManagerSharesInPartCanBeDropped() {
    apply(deployment("replicas: 0", "", "{name: helper, image: b}"));
    admin
        .resource(
            Revisions.parse(
                "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {template: {spec: {containers: [{name: helper, stdin: true}]}}}}"))
        .fieldManager("other")
        .serverSideApply();

    assertThat(containers(apply(deployment("replicas: 0", "")))).hasSize(1);
  }

  @Test
  void takingOverLosesNoGeneratedKeyNoMetadataAndNoReplicas() {
    createAs(
        "manager",
        "{apiVersion: v1, kind: Secret, metadata: {name: a, annotations: {helm.sh/resource-policy: keep}}, type: Opaque, data: {user: AA==, password: AQ==}}");
    createAs("manager", deployment("replicas: 2", ""));

    GenericKubernetesResource secret =
        apply(
            "{apiVersion: v1, kind: Secret, metadata: {name: a}, type: Opaque, data: {user: AA==}}",
            ApplyOption.TAKE_OVER);

    assertThat(Trees.map(secret.getAdditionalProperties(), "data"))
        .containsOnlyKeys("user", "password");
    assertThat(secret.getMetadata().getAnnotations()).containsKey("helm.sh/resource-policy");
    assertThat(
            Trees.number(
                apply(deployment("", ""), ApplyOption.TAKE_OVER).getAdditionalProperties(),
                "spec",
                "replicas"))
        .isEqualTo(2);
  }

  @Test
  void aPartOfAnObjectCanStillBeTakenOver() {
    createAs("manager", deployment("replicas: 0", A_AND_B));

    GenericKubernetesResource live =
        apply(
            "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {template: {spec: {containers: [{name: main, image: b}]}}}}",
            ApplyOption.TAKE_OVER);

    assertThat(Trees.text(containers(live).get(0), "image")).isEqualTo("b");
    assertThat(variables(live)).containsExactly("A", "B");
  }

  @Test
  void anAutoscaledWorkloadKeepsItsSize() {
    Function<String, Long> replicas =
        spec ->
            Trees.number(
                apply(deployment(spec, ""), ApplyOption.AUTOSCALED).getAdditionalProperties(),
                "spec",
                "replicas");
    apply(deployment("replicas: 6", ""));

    assertThat(replicas.apply("")).isEqualTo(6);
    assertAtRest(deployment("", ""), ApplyOption.AUTOSCALED);
    patchAs("autoscaler", "deployment", "{'spec':{'replicas':4}}", "--subresource=scale");
    assertAtRest(deployment("", ""), ApplyOption.AUTOSCALED);
    assertAtRest(deployment("replicas: 6", ""), ApplyOption.AUTOSCALED);
    assertThat(Stream.of("replicas: 0", "replicas: 2").map(replicas)).containsExactly(0L, 2L);
  }

  @Test
  @Tag("slow")
  void anEntryInARemovedVersionIsMended() {
    String free = "x-kubernetes-preserve-unknown-fields: true";
    installThing(free, free);
    apply(thing(2, "{ours: 1}"));
    admin
        .resource(Revisions.parse(thing(1, "{theirs: 1}")))
        .fieldManager("other")
        .serverSideApply();
    installThing("", free);
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () ->
                assertThatThrownBy(
                        () ->
                            admin
                                .resource(Revisions.parse(thing(2, "{probe: 1}")))
                                .dryRun()
                                .fieldManager("probe")
                                .serverSideApply())
                    .hasMessageContaining("invalid group/version"));

    assertThat(Revisions.content(apply(thing(2, "{ours: 2}"))).get("spec"))
        .isEqualTo(Map.of("ours", 2L, "theirs", 1L));
  }

  @Test
  void anObjectMovesToAVersionThatHasANewDefault() {
    installThing(
        "properties: {a: {type: string}}",
        "properties: {a: {type: string}, policy: {type: string, default: deny}}");
    apply(thing(1, "{a: b}"));

    assertThat(Revisions.content(apply(thing(2, "{a: c}"))).get("spec"))
        .isEqualTo(Map.of("a", "c", "policy", "deny"));
    assertAtRest(thing(2, "{a: c}"));
  }

  @Test
  void aRepairMissesAnObjectThatHasChangedSinceItWasDecided() throws Exception {
    apply(deployment("replicas: 0", ""));
    Fault held =
        proxy
            .on("patch", "deployments")
            .where(request -> request.parameter("force").isEmpty())
            .times(1)
            .hold();
    CompletableFuture<GenericKubernetesResource> applied =
        CompletableFuture.supplyAsync(
            () -> apply(deployment("replicas: 0, strategy: {type: Recreate}", "")));
    held.awaitHit();
    patchAs("injector", "deployment", "{'spec':{'minReadySeconds':5}}");
    held.lift();

    assertThat(Json.toText(Revisions.content(applied.get())))
        .contains("Recreate", "minReadySeconds");
    assertThat(admin.apps().deployments().withName("a").get().getMetadata().getManagedFields())
        .anyMatch(entry -> entry.getManager().equals("injector"));
  }
}
