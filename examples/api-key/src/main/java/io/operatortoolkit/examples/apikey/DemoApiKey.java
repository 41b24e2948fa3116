package io.operatortoolkit.examples.apikey;

import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;

/** Asks for a Secret with a random key. */
@Group("demokeys.cansupport.me")
@Version("v1alpha1")
@Plural("demokeys")
@SuppressWarnings("serial")
public final class DemoApiKey extends CustomResource<DemoApiKey.Spec, DemoApiKey.State>
    implements Namespaced {
  public record Spec(String secretName) {}

  public record State(String status) {}
}
