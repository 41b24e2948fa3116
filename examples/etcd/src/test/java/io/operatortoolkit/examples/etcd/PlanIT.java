package io.operatortoolkit.examples.etcd;

import static org.assertj.core.api.Assertions.assertThat;

import io.operatortoolkit.harness.ExternalEtcd;
import io.operatortoolkit.harness.PlanCheck;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class PlanIT {
  @Test
  void thePlanListsExactlyTheWritesThatFollowAndLeavesEtcdAlone() {
    try (PlanCheck check = new PlanCheck();
        ExternalEtcd etcd = ExternalEtcd.start(check.plane())) {
      check
          .plane()
          .kubectl(
              "create",
              "secret",
              "generic",
              EtcdSecret.NAME,
              "--namespace=etcd-operator-system",
              "--from-literal=etcdEndpoints=" + etcd.endpoint());
      long revision = etcd.revision();

      List<Map<String, Object>> plan = check.plan();

      assertThat(etcd.revision()).isEqualTo(revision);
      assertThat(plan)
          .filteredOn(change -> change.get("action").equals("external"))
          .extracting(change -> change.get("what"))
          .containsExactly(
              "put /etcd-operator-sample/greeting, put /etcd-operator-sample/settings.yaml");
      assertThat(check.carryOut(plan)).contains("update etcdconfigs etcd-sample/sample");
      assertThat(etcd.contents())
          .containsOnlyKeys(
              "/etcd-operator-sample/greeting", "/etcd-operator-sample/settings.yaml");
      assertThat(etcd.revision()).isEqualTo(revision + 1);
    }
  }
}
