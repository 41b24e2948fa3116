package io.operatortoolkit.examples.website;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.operatortoolkit.controller.Operator;
import io.operatortoolkit.harness.CrashChecks;
import io.operatortoolkit.testkit.ControlPlane;
import io.operatortoolkit.testkit.ControlPlaneExtension;
import io.operatortoolkit.testkit.OperatorLife;
import io.operatortoolkit.testkit.Scenario;
import io.operatortoolkit.testkit.TestNamespace;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ControlPlaneExtension.class)
@Tag("slow")
class CrashTest {
  /** Only this page asks for a ServiceMonitor, so the edit that follows must delete it. */
  private static final String MONITORED = "one";

  @Test
  void theChildrenFollowTheWebsite(ControlPlane plane) {
    plane.installCrds(Path.of("config/crd.yaml"), Monitors.CRD);
    Scenario scenario =
        CrashChecks.scenario(plane, CrashTest::start)
            .step("create", in -> publish(in, MONITORED), in -> assertServes(in, MONITORED))
            .step("edit", in -> publish(in, "two"), in -> assertServes(in, "two"))
            .step("damage", CrashTest::damage, in -> assertServes(in, "two"))
            .step("delete", in -> site(in).delete(), CrashTest::assertGone)
            .step("recreate", in -> publish(in, "three"), in -> assertServes(in, "three"))
            .mayMiss("* patch websites.*/status #*"); // How much of a rollout it gets to see.

    CrashChecks.checkAll(scenario);
  }

  private static Operator start(OperatorLife life) {
    return Operator.named("website-operator")
        .watching(List.of(life.namespace()))
        .build(life.client())
        .add(WebsiteOperator.controller())
        .start();
  }

  private static Resource<Website> site(TestNamespace in) {
    return in.client().resources(Website.class).withName("shop");
  }

  private static void publish(TestNamespace in, String html) {
    var site = new Website();
    site.getMetadata().setName("shop");
    if (html.equals(MONITORED)) {
      site.getMetadata().getAnnotations().put(WebsiteMonitor.METRICS_PATH, "/metrics");
    }
    site.setSpec(new Website.Spec(html, null, null));
    in.client().resource(site).serverSideApply();
  }

  private static void damage(TestNamespace in) {
    in.client().services().withName("shop").delete();
    in.client()
        .configMaps()
        .withName("shop")
        .patch(PatchContext.of(PatchType.JSON_MERGE), "{\"data\":{\"index.html\":\"defaced\"}}");
  }

  private static void assertServes(TestNamespace in, String html) {
    Website site = site(in).require();
    assertThat(site.getStatus().observedGeneration()).isEqualTo(site.getMetadata().getGeneration());
    assertThat(site.getStatus().conditions()).extracting(Condition::getStatus).containsOnly("True");
    assertThat(in.client().configMaps().withName("shop").require().getData()).containsValue(html);
    assertThat(children(in)).allMatch(child -> child != null && child.hasOwnerReferenceFor(site));
    assertThat(Monitors.of(in.client(), "shop").get() != null).isEqualTo(html.equals(MONITORED));
  }

  private static void assertGone(TestNamespace in) {
    assertThat(children(in)).containsOnlyNulls();
  }

  private static Stream<HasMetadata> children(TestNamespace in) {
    return Stream.of(
        in.client().configMaps().withName("shop").get(),
        in.client().apps().deployments().withName("shop").get(),
        in.client().services().withName("shop").get());
  }
}
