package io.operatortoolkit.examples.etcd;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import io.fabric8.kubernetes.api.model.Secret;
import io.operatortoolkit.controller.Controller;
import io.operatortoolkit.controller.Operator;
import io.operatortoolkit.controller.Result;
import io.operatortoolkit.core.Query;
import io.operatortoolkit.harness.Wait;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(EtcdRbac.class)
class FencingTest extends OperatorBench {
  @Test
  void aReconcileThatOutlivesItsLeadershipWritesNothingToEtcd() {
    var secret = Query.of(Secret.class).in(HOME).named(EtcdSecret.NAME);
    var decided = new CompletableFuture<Boolean>();
    var woken = new CountDownLatch(1);
    var refused = new CompletableFuture<Boolean>();
    etcd.put("kept", "1");
    apply("a");
    try (Etcd keys = new Etcd(secret)) {
      var stalling =
          Controller.of(EtcdConfig.class)
              .reads(secret)
              .reconcile(
                  (config, context) -> {
                    Set<String> stale = keys.read(context, Set.of("kept")).keySet();
                    decided.complete(true);
                    Uninterruptibles.awaitUninterruptibly(woken);
                    try {
                      keys.write(context, Map.of("late", "1"), stale);
                    } catch (CancellationException e) {
                      refused.complete(true);
                    } finally {
                      refused.complete(false);
                    }
                    return Result.done();
                  });
      try (Operator operator =
          Operator.named("etcd-operator")
              .watching(Set.of(namespace.name()))
              .shutdownGrace(Duration.ofMillis(1))
              .build(account.client())) {
        operator.add(stalling).start();
        assertThat(decided).succeedsWithin(Wait.PATIENCE);
      } finally {
        woken.countDown();
      }

      assertThat(refused).succeedsWithin(Wait.PATIENCE).isEqualTo(true);
    }
    assertThat(etcd.contents()).isEqualTo(Map.of("kept", "1"));
  }
}
