package io.operatortoolkit.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.operatortoolkit.core.Query;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class MetadataSyncTest extends PatternBench {
  private final Map<String, Map<String, String>> inventory = new ConcurrentHashMap<>();

  private Controller<Node> example(String selector, Duration period) {
    return MetadataSync.of(Controller.of(Query.of(Node.class).metadataOnly()).selecting(selector))
        .diffEvery(period, (nodes, cluster) -> nodes.stream().filter(this::differs).toList())
        .delete(
            (node, context) -> {
              inventory.remove(node.getMetadata().getName());
              return Result.done();
            })
        .ensure(
            (node, context) -> {
              inventory.put(node.getMetadata().getName(), node.getMetadata().getLabels());
              return Result.done();
            });
  }

  private boolean differs(Node node) {
    return !node.getMetadata().getLabels().equals(inventory.get(node.getMetadata().getName()));
  }

  @Test
  void labelsAreMirroredAndRepairedWithNoWriteToTheCluster() {
    account.grantClusterWide("get,list,watch", "nodes");
    String name = namespace.name();
    Controller<Node> controller = example("test=" + name, OFTEN);
    Operator first = start(controller);
    create(
        new NodeBuilder()
            .withNewMetadata()
            .withName(name)
            .addToLabels("test", name)
            .endMetadata()
            .build());
    eventually(() -> assertThat(inventory).containsEntry(name, Map.of("test", name)));

    first.close();
    patch(admin.nodes().withName(name), "{'metadata':{'labels':{'rack':'7'}}}");
    start(controller);
    Map<String, String> labels = Map.of("test", name, "rack", "7");
    eventually(() -> assertThat(inventory).containsEntry(name, labels));

    inventory.clear();
    eventually(() -> assertThat(inventory).containsEntry(name, labels));

    admin.nodes().withName(name).delete();
    eventually(() -> assertThat(inventory).isEmpty());
    assertThat(account.writes()).isEmpty();
  }

  @Test
  void onlyWhatTheDiffNamesIsEnsuredAgainWhateverElseFails() {
    create(Gadget.of("drifting", "x"));
    create(Gadget.of("steady", "x"));
    create(Gadget.of("undecodable", "x"));
    patch(gadget("steady"), "{'spec':{'replicas':1}}");
    patch(
        admin
            .genericKubernetesResources("patterns.example.com/v1", "Gadget")
            .withName("undecodable"),
        "{'spec':{'replicas':'many'}}");
    AtomicInteger diffs = new AtomicInteger();
    start(
        MetadataSync.of(Controller.of(Gadget.class))
            .diffEvery(
                OFTEN,
                (gadgets, cluster) -> {
                  if (diffs.incrementAndGet() == 1) {
                    throw new IOException("no route");
                  }
                  return gadgets.stream().filter(g -> g.getSpec().replicas == null).toList();
                })
            .ensure((gadget, context) -> called(gadget.name())));

    eventually(() -> assertThat(calls).contains("steady").hasSizeGreaterThan(4));
    assertThat(calls).containsOnly("drifting", "steady").containsOnlyOnce("steady");
  }
}
