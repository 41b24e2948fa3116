package io.operatortoolkit.webhook;

import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.ArrayList;
import java.util.List;

/** A kind whose CRD keeps fields that this class does not know. */
@Group("webhook.example.com")
@Version("v1")
@SuppressWarnings("serial")
public class Widget extends CustomResource<Widget.Spec, Void> implements Namespaced {
  static final String CRD =
      """
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: widgets.webhook.example.com}
      spec:
        group: webhook.example.com
        scope: Namespaced
        names: {kind: Widget, plural: widgets}
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
      """;

  public static class Spec {
    public Integer replicas;
    public String image;
    public String color = "grey";
    public boolean paused;
    public List<Part> parts = new ArrayList<>();
  }

  public static class Part {
    public String name;
    public int weight;
  }

  static Widget named(String name) {
    var widget = new Widget();
    widget.setMetadata(new ObjectMetaBuilder().withName(name).build());
    widget.setSpec(new Spec());
    return widget;
  }
}
