package io.operatortoolkit.examples.volume;

import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.Map;

/** Tells azure-volume-populator, which brings the CRD, what to copy into a claim. */
@Group(AzureVolumePopulator.GROUP)
@Version("v1alpha1")
@SuppressWarnings("serial")
public final class AzureVolumePopulator extends CustomResource<AzureVolumePopulator.Spec, Void>
    implements Namespaced {
  static final String GROUP = "volume.pdok.nl";
  static final String KIND = "AzureVolumePopulator";

  public record Spec(String blobPrefix, String volumePath, Map<String, ?> blobDownloadOptions) {}
}
