package io.operatortoolkit.dag;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.LinkedHashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The example in the manual. */
class ShopExampleTest {

  static final OperandGraph<Shop> GRAPH =
      OperandGraph.of(
          g -> {
            var config = g.operand("config").ensure(shop -> shop.apply("config"));
            var database =
                g.operand("database")
                    .ensure(shop -> shop.apply("database"))
                    .readyWhen(
                        (shop, db) -> Verdict.of(db.up() == 3, db.up() + " of 3 replicas ready"))
                    .delete(shop -> shop.delete("database"));
            g.operand("server")
                .requires(config, database)
                .ensure(shop -> shop.apply("server"))
                .delete(shop -> shop.delete("server"));
          });

  static void search(OperandGraph.Definition<Shop> g) {
    var index =
        g.operand("index")
            .ensure(shop -> shop.apply("index"))
            .wantedWhen(Shop::searchEnabled)
            .stopAfterChange(Applied::changed)
            .delete(shop -> shop.delete("index"));
    g.operand("crawler")
        .requires(index)
        .ensure(shop -> shop.apply("crawler"))
        .delete(shop -> shop.delete("crawler"));
  }

  private final Shop shop = new Shop();

  @Test
  void theServerWaitsForTheDatabase() throws InterruptedException {
    GraphOutcome outcome = GRAPH.run(shop);
    assertThat(outcome.summary()).isEqualTo("Waiting for database: 1 of 3 replicas ready");

    assertThat(outcome.toMermaid())
        .isEqualTo(
            """
            flowchart TD
              n0["config<br>ready"]:::ready
              n1["database<br>waiting: 1 of 3 replicas ready"]:::waiting
              n2["server<br>blocked: requires database"]:::blocked
              n0 --> n2
              n1 --> n2
              classDef ready fill:#c8f0cd,color:#000
              classDef waiting fill:#ffefad,color:#000
              classDef blocked fill:#dcdcdc,color:#000
            """);
    shop.replicasUp = 3;
    assertThat(GRAPH.run(shop).isDone()).isTrue();
    assertThat(shop.things).containsExactly("config", "database", "server");
  }

  @Test
  void switchingSearchOffRemovesTheCrawlerBeforeItsIndex() throws InterruptedException {
    var graph = OperandGraph.of(ShopExampleTest::search).suspendedWhen(Shop::paused);
    assertThat(graph.run(shop).summary()).isEqualTo("Waiting for index: just changed");
    assertThat(graph.run(shop).isDone()).isTrue();

    shop.search = false;

    assertThat(graph.run(shop).summary()).isEqualTo("Waiting for crawler: being deleted");
    assertThat(shop.things).containsExactly("index");
    assertThat(graph.run(shop).summary()).isEqualTo("Waiting for index: being deleted");
    assertThat(graph.run(shop).isDone()).isTrue();
    assertThat(shop.things).isEmpty();
  }

  record Applied(boolean changed, int up) {}

  static final class Shop {
    final Set<String> things = new LinkedHashSet<>();
    int replicasUp = 1;
    boolean search = true;
    boolean paused;

    Applied apply(String thing) {
      return new Applied(things.add(thing), replicasUp);
    }

    /** A thing is seen to be gone only on the call after the one that removed it. */
    boolean delete(String thing) {
      return !things.remove(thing);
    }

    boolean searchEnabled() {
      return search;
    }

    boolean paused() {
      return paused;
    }
  }
}
