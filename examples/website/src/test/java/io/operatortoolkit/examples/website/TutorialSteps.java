package io.operatortoolkit.examples.website;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.operatortoolkit.controller.Composite;
import io.operatortoolkit.controller.Controller;
import io.operatortoolkit.controller.Result;
import io.operatortoolkit.core.Readiness;
import io.operatortoolkit.declarative.Manifests;
import io.operatortoolkit.launcher.Launcher;

/** The controllers that docs/tutorial.md passes on its way to {@link WebsiteOperator}. */
final class TutorialSteps {
  /** Only the page. */
  static final class First {
    public static void main(String[] args) {
      Launcher.named("website-operator").run(args, operator -> operator.add(controller()));
    }

    static Controller<Website> controller() {
      return Controller.of(Website.class)
          .owns(ConfigMap.class)
          .reconcile(
              (site, context) -> {
                context.apply(
                    new ConfigMapBuilder()
                        .withNewMetadata()
                        .withName(site.getMetadata().getName())
                        .endMetadata()
                        .addToData("index.html", site.getSpec().html())
                        .build());
                return Result.done();
              });
    }

    private First() {}
  }

  /** All three objects, one after another. */
  static final class Second {
    static Controller<Website> controller() {
      return Composite.of(
              Controller.of(Website.class)
                  .owns(ConfigMap.class)
                  .owns(Deployment.class)
                  .owns(Service.class))
          .defaulting(WebsiteRules::fillIn)
          .validating(WebsiteRules::mistakes)
          .operate(
              (site, context) -> {
                Manifests all = WebsiteManifests.render(site);
                context.apply(all.objects(ConfigMap.class).get(0));
                context.apply(all.objects(Service.class).get(0));
                var servers = context.apply(all.objects(Deployment.class).get(0));
                Readiness rollout = Readiness.of(servers.object());
                return rollout.isReady() ? Result.done() : Result.waiting(rollout.message());
              });
    }

    private Second() {}
  }

  private TutorialSteps() {}
}
