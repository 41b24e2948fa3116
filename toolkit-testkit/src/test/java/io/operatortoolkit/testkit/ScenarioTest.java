package io.operatortoolkit.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBuilder;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.operatortoolkit.testkit.Copier.Bug;
import io.operatortoolkit.testkit.internal.plane.Endpoint;
import io.operatortoolkit.testkit.internal.scenario.SecretValues;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ControlPlaneExtension.class)
class ScenarioTest {
  private static final Duration CALM = Duration.ofMillis(200);

  private final Map<String, String> store = new ConcurrentHashMap<>();
  private final ControlPlane plane;

  ScenarioTest(ControlPlane plane) {
    this.plane = plane;
  }

  @Test
  @Tag("slow")
  void aSoundOperatorPassesEveryCheck() {
    Scenario scenario =
        Scenario.of(plane, life -> new Copier(life, store, Bug.NONE))
            .step("create", in -> write(in, "first-text"), in -> assertCopied(in, "first-text"))
            .step("delete", in -> delete(in), in -> assertGone(in))
            .external("store", in -> entriesOf(in))
            .parallel(6);

    List<String> crashes = scenario.checkCrashAnywhere();
    List<String> lags = scenario.checkStaleAnywhere();
    List<String> failovers = scenario.checkFailoverAnywhere();
    scenario.checkQuiet();

    assertThat(crashes)
        .hasSize(18)
        .contains(
            "crash before step create, until after step delete",
            "crash before create secrets/copy in step create",
            "crash after put external/entry in step create, until after step delete",
            "crash after update configmaps/source in step delete");
    assertThat(lags)
        .hasSize(12)
        .contains(
            "stale configmaps from step delete",
            "stale secrets from create secrets/copy in step create, until after step delete");
    assertThat(failovers).map(name -> name.replace("failover onto ", "")).isEqualTo(lags);
  }

  @Test
  void aCrashBetweenTwoWritesShowsALeakInTheExternalSystem() {
    Scenario scenario = deleting(created(Bug.EARLY_RELEASE)).only("crash after * in step delete");

    assertThatThrownBy(scenario::checkCrashAnywhere)
        .hasMessageStartingWith("Failed: crash after update configmaps/source in step delete\n")
        .hasMessageContaining("leaked: external/store/entry")
        .hasMessageContaining("  delete: update configmaps/source\n  (killed)\n")
        .hasMessageEndingWith(
            "-Dscenario.only='crash after update configmaps/source in step delete'");
  }

  @Test
  void aDeletionThatIsMissedShowsALateFinalizer() {
    Scenario scenario = deleting(created(Bug.LATE_FINALIZER)).only("crash after put *");

    assertThatThrownBy(scenario::checkCrashAnywhere)
        .hasMessageStartingWith(
            "Failed: crash after put external/entry in step create, until after step delete\n")
        .hasMessageContaining("leaked: external/store/entry");
  }

  @Test
  void aDifferenceIsShownWithoutTheValuesOfSecrets() {
    Scenario scenario =
        created(Bug.STORE_AS_PROOF)
            .step("edit", in -> write(in, "second-text"), in -> assertCopied(in, "second-text"))
            .only("crash before update secrets/copy in step edit");

    assertThatThrownBy(scenario::checkCrashAnywhere)
        .hasMessageContaining("differs: secrets/copy data.text is <hidden>, and should be <hidden>")
        .hasMessageContaining("not as expected")
        .hasMessageNotContainingAny("first-text", "second-text", "Zmlyc3Q", "c2Vjb25k")
        .hasNoCause();
  }

  @Test
  void aStaleCacheShowsADoubleThoughTheOperatorIsSlowToBegin() {
    Scenario.Starter slow =
        life -> {
          life.proxy().on("get", "configmaps").times(1).delay(CALM.multipliedBy(4));
          return new Copier(life, store, Bug.GENERATED_NAME);
        };
    Scenario scenario =
        of(slow)
            .step("create", in -> write(in, "first-text"), in -> assertCopied(in, "first-text"))
            .step("edit", in -> write(in, "second-text"), in -> assertCopied(in, "second-text"))
            .only("stale secrets from step create, until after step edit");

    assertThatThrownBy(scenario::checkStaleAnywhere)
        .hasMessageContaining("leaked: secrets/copy-* #2");
  }

  @Test
  void aDeleteIsReportedEvenIfTheObjectIsMadeAgain() {
    Scenario scenario =
        created(Bug.TRUSTS_CACHE)
            .step(
                "restore",
                in -> {
                  var copy = new SecretBuilder().withNewMetadata().withName("copy").endMetadata();
                  in.client().resource(copy.build()).serverSideApply();
                },
                in -> assertCopied(in, "first-text"))
            .only("stale configmaps from step create, until after step restore");

    assertThatThrownBy(scenario::checkStaleAnywhere)
        .hasMessageContaining("deleted, which the undisturbed run had not: secrets/copy");
  }

  @Test
  void aFailoverOntoAStaleOwnerShowsAPruneThatNoSingleFaultDoes() {
    Scenario scenario = growing(life -> new Pruner(life, false));

    scenario.only("crash after * in step grow").checkCrashAnywhere();
    scenario.only("stale configmaps from step grow").checkStaleAnywhere();
    assertThatThrownBy(scenario.only("failover * from step grow")::checkFailoverAnywhere)
        .hasMessageStartingWith("Failed: failover onto stale configmaps from step grow\n")
        .hasMessageContaining("deleted, which the undisturbed run had not: secrets/two")
        .hasMessageContaining("grow: create secrets/two\n  (failover)\n  grow: delete secrets/two")
        .hasMessageNotContaining("stale secrets");
  }

  @Test
  void aListThatConfirmsADeleteIsLiveAfterAFailover() {
    Scenario scenario =
        growing(life -> new Pruner(life, true)).only("failover * configmaps from step grow");

    assertThat(scenario.checkFailoverAnywhere())
        .containsExactly("failover onto stale configmaps from step grow");
  }

  @Test
  void needlessWritesAreNamed() {
    assertThatThrownBy(created(Bug.WRITES_EACH_TIME)::checkQuiet)
        .hasMessageContaining("Another reconcile was not quiet: update secrets/copy");
    assertThatThrownBy(created(Bug.WRITES_AT_START)::checkQuiet)
        .hasMessageContaining("A restart was not quiet: update secrets/copy");
    assertThatThrownBy(created(Bug.LOOPS)::checkQuiet)
        .hasMessageContaining("never comes to rest: it repeats update configmaps/source");
  }

  @Test
  void quietIsNotPassedForLackOfAnythingToSee() {
    Scenario unseen = idle(life -> new Copier(life, store, Bug.NONE));
    assertThatThrownBy(unseen::checkQuiet).hasMessageContaining("made no write through its life");

    Scenario.Starter deaf =
        life -> {
          if (life.client().configMaps().withName("made").get() == null) {
            life.client().resource(Fixtures.configMap("made")).create();
          }
          return () -> {};
        };
    assertThatThrownBy(idle(deaf)::checkQuiet).hasMessageContaining("No reconcile was caused");
  }

  @Test
  void aDeleteOfAWholeCollectionIsReportedToo() {
    Scenario.Starter wiping =
        life -> {
          if (!life.client().secrets().list().getItems().isEmpty()) {
            life.client().secrets().delete();
          }
          var made = new SecretBuilder().withNewMetadata().withName("made").endMetadata();
          life.client().resource(made.build()).create();
          return () -> {};
        };

    assertThatThrownBy(idle(wiping).only("crash before step wait")::checkCrashAnywhere)
        .hasMessageContaining("deleted, which the undisturbed run had not: secrets/*");
  }

  @Test
  void aValueOfSeveralLinesIsHiddenEvenAfterItsSecretHasGone() {
    String key = "first-line\nsecond-line";
    var secret = new SecretBuilder().withNewMetadata().withName("key").endMetadata();
    Scenario scenario =
        idle(life -> new Copier(life, store, Bug.NONE))
            .given(in -> in.client().resource(secret.addToStringData("key", key).build()).create())
            .step(
                "blurt",
                in -> {
                  in.client().secrets().withName("key").delete();
                  assertThat(key).isEmpty();
                },
                in -> {});

    assertThatThrownBy(scenario::checkQuiet)
        .hasMessageContaining("<hidden>")
        .hasMessageNotContainingAny("first-line", "second-line");
  }

  @Test
  void anInvariantIsCheckedAtEachWrite() {
    Scenario scenario =
        created(Bug.LATE_FINALIZER)
            .always(
                in ->
                    assertThat(in.client().configMaps().withName("source").get().getFinalizers())
                        .isNotEmpty());

    assertThatThrownBy(scenario::checkCrashAnywhere)
        .hasMessageStartingWith("Failed with nothing disturbed")
        .hasMessageContaining("did not, after put external/entry");
  }

  @Test
  void aPointThatIsNeverReachedFailsUnlessItMayBeMissed() {
    var lives = new AtomicInteger();
    Scenario.Starter tiring =
        life -> {
          if (lives.incrementAndGet() <= 2) {
            life.external("greet", "everyone", () -> "hello");
          }
          life.client().configMaps().list();
          return () -> {};
        };
    Scenario scenario = idle(tiring);

    assertThatThrownBy(scenario::checkCrashAnywhere)
        .hasMessageContaining("crash before greet external/everyone in step start")
        .hasMessageContaining("never reached");
    assertThat(scenario.mayMiss("* greet *").checkCrashAnywhere())
        .containsExactly("crash before step wait");
    assertThatThrownBy(scenario.only("crash before greet *")::checkCrashAnywhere)
        .hasMessageContaining("No crash point was reached");
    assertThatThrownBy(scenario.only("crash after lunch")::checkCrashAnywhere)
        .hasMessageContaining("No point is named 'crash after lunch'")
        .hasMessageContaining("crash before step wait");
  }

  @Test
  void whatIsRandomMustBeIgnoredAndWhatIsMadeElsewhereIsRemoved() {
    Scenario scenario =
        idle(
            life -> {
              var role = new ClusterRoleBuilder().withNewMetadata().withName(life.namespace());
              role.addToLabels("dice", "" + System.nanoTime());
              if (life.client().resource(role.endMetadata().build()).get() == null) {
                life.client().resource(role.endMetadata().build()).create();
              }
              return () -> {};
            });
    scenario.only("crash before step wait");

    assertThatThrownBy(scenario::checkCrashAnywhere)
        .hasMessageStartingWith("Undisturbed runs differ")
        .hasMessageContaining(
            "clusterroles.rbac.authorization.k8s.io/<namespace> metadata.labels.dice");
    assertThat(scenario.ignoring("clusterroles*", "*.dice").checkCrashAnywhere()).hasSize(1);
    assertThat(plane.client().rbac().clusterRoles().withLabel("dice").list().getItems()).isEmpty();
  }

  @Test
  void nothingThatTheDeadDoArrives() {
    List<Exception> refusals = new CopyOnWriteArrayList<>();
    Scenario.Starter haunting =
        life -> {
          var once = new ConfigBuilder(life.config()).withRequestRetryBackoffLimit(0).build();
          var client = Endpoint.client(once);
          var copier = new Copier(life, store, Bug.NONE);
          return () -> {
            try (client;
                copier) {
              try {
                client.resource(Fixtures.configMap("last-words")).create();
              } catch (KubernetesClientException e) {
                refusals.add(e);
              }
              life.external("put", "last-words", () -> store.put("last-words", ""));
            }
          };
        };

    Scenario.of(plane, haunting)
        .calm(CALM)
        .parallel(2)
        .step("create", in -> write(in, "first-text"), in -> assertCopied(in, "first-text"))
        .only("crash after create secrets/copy in step create")
        .checkCrashAnywhere();

    assertThat(refusals).hasSize(4);
    assertThat(store).doesNotContainKey("last-words");
  }

  @Test
  void theOperatorMayBeAProcess() {
    String script =
        """
        "$0" get configmap first || { "$0" create configmap first && "$0" create configmap second; }
        """;
    Scenario.Starter shell =
        life -> {
          var builder =
              new ProcessBuilder("sh", "-c", script, plane.binaries().kubectl().toString())
                  .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                  .redirectErrorStream(true);
          builder.environment().put("KUBECONFIG", life.kubeconfig().toString());
          builder.environment().put("HOME", plane.directory().toString());
          Process process = builder.start();
          return () -> process.destroyForcibly().waitFor();
        };
    Scenario scenario =
        Scenario.of(plane, shell)
            .parallel(2)
            .patience(Duration.ofSeconds(2))
            .calm(Duration.ofSeconds(1))
            .step(
                "wait",
                in -> {},
                in -> assertThat(in.client().configMaps().withName("second").get()).isNotNull())
            .only("crash after create configmaps/* in step start");

    assertThatThrownBy(scenario::checkCrashAnywhere)
        .hasMessageContaining("missing: configmaps/second");
  }

  private Scenario idle(Scenario.Starter starter) {
    return Scenario.of(plane, starter).calm(Duration.ofMillis(50)).step("wait", in -> {}, in -> {});
  }

  private Scenario of(Bug bug) {
    return of(life -> new Copier(life, store, bug));
  }

  private Scenario of(Scenario.Starter starter) {
    return Scenario.of(plane, starter)
        .external("store", this::entriesOf)
        .calm(CALM)
        .patience(Duration.ofSeconds(2))
        .parallel(3);
  }

  private Scenario created(Bug bug) {
    return of(bug)
        .step("create", in -> write(in, "first-text"), in -> assertCopied(in, "first-text"));
  }

  private Scenario growing(Scenario.Starter starter) {
    return of(starter)
        .step("create", in -> write(in, "one"), in -> assertSecrets(in, "one"))
        .step("grow", in -> write(in, "one two"), in -> assertSecrets(in, "one", "two"));
  }

  private static void assertSecrets(TestNamespace in, String... names) {
    assertThat(in.client().secrets().list().getItems())
        .extracting(secret -> secret.getMetadata().getName())
        .containsExactly(names);
  }

  private Scenario deleting(Scenario scenario) {
    return scenario.step("delete", ScenarioTest::delete, this::assertGone);
  }

  private Map<String, ?> entriesOf(TestNamespace in) {
    String entry = store.get(in.name());
    return entry == null ? Map.of() : Map.of("entry", entry);
  }

  private static void write(TestNamespace in, String text) {
    var source = new ConfigMapBuilder(Fixtures.configMap("source")).addToData("text", text);
    in.client().resource(source.build()).forceConflicts().serverSideApply();
  }

  private static void delete(TestNamespace in) {
    in.client().configMaps().withName("source").delete();
  }

  private void assertCopied(TestNamespace in, String text) {
    assertThat(store.get(in.name())).isEqualTo(text);
    assertThat(in.client().secrets().list().getItems())
        .extracting(copy -> SecretValues.decode(copy.getData().get("text")))
        .contains(text);
  }

  private void assertGone(TestNamespace in) {
    assertThat(in.client().configMaps().withName("source").get()).isNull();
    assertThat(entriesOf(in)).isEmpty();
  }
}
