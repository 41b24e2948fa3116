package io.operatortoolkit.examples.etcd;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.operatortoolkit.controller.ClusterAccess;
import io.operatortoolkit.controller.Operator;
import io.operatortoolkit.harness.CrashChecks;
import io.operatortoolkit.harness.ExternalEtcd;
import io.operatortoolkit.testkit.ControlPlane;
import io.operatortoolkit.testkit.ControlPlaneExtension;
import io.operatortoolkit.testkit.OperatorLife;
import io.operatortoolkit.testkit.Scenario;
import io.operatortoolkit.testkit.TestNamespace;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ControlPlaneExtension.class)
class CrashTest {
  private static final Duration OFTEN = Duration.ofMillis(200);

  private final ExternalEtcd etcd;
  private final Scenario scenario;

  CrashTest(ControlPlane plane) {
    plane.installCrds(Path.of("config/crd.yaml"));
    etcd = ExternalEtcd.start(plane);
    var secret = new SecretBuilder().addToStringData("etcdEndpoints", etcd.endpoint());
    secret.withNewMetadata().withName(EtcdSecret.NAME).endMetadata();
    scenario =
        CrashChecks.scenario(plane, CrashTest::start)
            .given(in -> in.client().resource(secret.build()).create())
            .external("etcd", this::keys)
            .step("create", in -> apply(in, "a", "x=1", "y=1"), in -> assertKeys(in, "x=1", "y=1"))
            .mayMiss("* patch etcdconfigs.*/status*") // The time in it is in whole seconds.
            .calm(Duration.ofMillis(300));
  }

  @AfterEach
  void stopEtcd() {
    etcd.close();
  }

  @Test
  @Tag("slow")
  void keysFollowTheirObject() {
    scenario
        .step("edit", in -> apply(in, "a", "y=2", "z=2"), in -> assertKeys(in, "y=2", "z=2"))
        .step("edit again", in -> apply(in, "a", "x=3", "y=1"), in -> assertKeys(in, "x=3", "y=1"))
        .step("delete", in -> object(in, "a").delete(), in -> assertGone(in, "a"))
        .barrier()
        .step("recreate", in -> apply(in, "a", "w=4"), in -> assertKeys(in, "w=4"));

    CrashChecks.checkAll(scenario);
  }

  /** Some object lists x at all times, so its delete would be one that no undisturbed run has. */
  @Test
  void aKeyThatMovesIsNeverDeleted() {
    scenario
        .mayMiss("*-last-synced*") // Either side may be the one to record a move.
        .barrier() // Or b might come first.
        .step(
            "rival", in -> apply(in, "b", "x=2", "z=2"), in -> assertKeys(in, "x=1", "y=1", "z=2"))
        .step("let go", in -> apply(in, "a", "y=1"), in -> assertKeys(in, "x=2", "y=1", "z=2"))
        .step(
            "drift and move",
            in -> {
              apply(in, "c", "x=3");
              apply(in, "b", "z=2");
              etcd.put(in + "/z", "drifted");
            },
            in -> assertKeys(in, "x=3", "y=1", "z=2"))
        .step(
            "inherit",
            in -> {
              apply(in, "a", "x=4", "y=1");
              object(in, "c").delete();
            },
            in -> assertKeys(in, "x=4", "y=1", "z=2"));

    CrashChecks.checkRecovery(scenario);
    // The status write after the drift shows the cache that b has let go, but not that c is there.
    // If the lag lasts, c is deleted before its first reconcile, with a key that it was handed.
    scenario.only("stale etcdconfigs* from step drift and move*").checkStaleAnywhere();
  }

  @Test
  void retainedKeysStayAndTheOthersGoWithOrWithoutTheirCopy() {
    scenario
        .step(
            "lose the copy",
            in -> object(in, "a-last-synced").delete(),
            in -> assertKeys(in, "x=1", "y=1"))
        .step("edit", in -> apply(in, "a", "y=2"), in -> assertKeys(in, "y=2"))
        .mayMiss("*/a #* in step vanish*") // It races to put its finalizer back.
        .barrier() // What is retained is what had been synced.
        .step(
            "retain and delete",
            in -> {
              patch(in, "a", "{'annotations':{'" + Bench.POLICY + "':'Retain'}}");
              object(in, "a").delete();
            },
            in -> assertGone(in, "a", "y=2"))
        .barrier()
        .step("recreate", in -> apply(in, "a", "z=3"), in -> assertKeys(in, "y=2", "z=3"))
        .step(
            "vanish and return",
            in -> {
              vanish(in, "a");
              apply(in, "a", "w=4");
            },
            in -> assertKeys(in, "w=4", "y=2"));

    CrashChecks.checkRecovery(scenario);
  }

  private static Operator start(OperatorLife life) {
    Operator operator =
        Operator.named("etcd-operator")
            .watching(List.of(life.namespace()))
            .backoff(OFTEN, OFTEN)
            .build(life.client());
    EtcdOperator.addTo(
        operator,
        OFTEN,
        secret ->
            new Etcd(secret) {
              @Override
              void write(ClusterAccess cluster, Map<String, String> puts, Set<String> deletes)
                  throws Exception {
                Callable<Void> write =
                    () -> {
                      super.write(cluster, puts, deletes);
                      return null;
                    };
                // Key by key, since which of them go together depends on the edits that were
                // missed.
                for (String key : deletes) {
                  Callable<Void> inner = write;
                  write = () -> life.external("delete", key, inner);
                }
                if (!deletes.isEmpty()) {
                  write.call();
                } else if (!puts.isEmpty()) {
                  life.external("put", String.join(",", new TreeSet<>(puts.keySet())), write);
                }
              }
            });
    return operator.start();
  }

  private static Resource<EtcdConfig> object(TestNamespace in, String name) {
    return in.client().resources(EtcdConfig.class).withName(name);
  }

  /** The runs share an etcd, so each key begins with the namespace. */
  private static void apply(TestNamespace in, String name, String... items) {
    String[] ours = Stream.of(items).map(item -> in + "/" + item).toArray(String[]::new);
    in.client().resource(Bench.config(name, ours)).serverSideApply();
  }

  /** Tries again if the operator puts its finalizer back in between. */
  private static void vanish(TestNamespace in, String name) {
    while (true) {
      String version = patch(in, name, "{'finalizers':null}").getMetadata().getResourceVersion();
      try {
        object(in, name).lockResourceVersion(version).delete();
        return;
      } catch (KubernetesClientException e) {
        assertThat(e.getCode()).isEqualTo(409);
      }
    }
  }

  private static EtcdConfig patch(TestNamespace in, String name, String metadata) {
    String json = "{'metadata':" + metadata + "}";
    return object(in, name).patch(PatchContext.of(PatchType.JSON_MERGE), json.replace('\'', '"'));
  }

  private Map<String, String> keys(TestNamespace in) {
    var keys = new TreeMap<>(etcd.contents());
    keys.keySet().removeIf(key -> !key.startsWith(in + "/"));
    return keys;
  }

  private void assertKeys(TestNamespace in, String... items) {
    assertThat(keys(in).entrySet())
        .map(entry -> entry.toString().replace(in + "/", ""))
        .containsExactly(items);
    assertThat(in.client().resources(EtcdConfig.class).list().getItems())
        .filteredOn(config -> !LastSynced.isCopy(config))
        .allMatch(it -> it.getMetadata().getGeneration().equals(it.getStatus().observedGeneration));
  }

  private void assertGone(TestNamespace in, String name, String... items) {
    assertThat(object(in, name).get()).isNull();
    assertKeys(in, items);
  }
}
