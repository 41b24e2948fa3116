package io.operatortoolkit.examples.volume;

import static io.operatortoolkit.core.CarefulClient.MANAGED_BY;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.TypedObjectReference;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.operatortoolkit.core.FieldError;
import io.operatortoolkit.core.TerminalException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A populator and the claim that it fills. They have one name, and no owner. */
record Volume(String name, String blobPrefix, String path, Quantity capacity, String storageClass) {
  static final String PREFIX = "volume-operator.pdok.nl/";
  private static final String SIZE =
      "\\+?(?=[\\d.]*[1-9])(\\d+\\.?\\d*|\\.\\d+)([KMGTPE]i|[mkMGTPE]|[eE][-+]?\\d\\d?)?";

  static boolean isNotAskedFor(Deployment deployment) {
    return deployment.getMetadata().getAnnotations().keySet().stream()
        .noneMatch(key -> key.startsWith(PREFIX));
  }

  /** The volume that the annotations ask for. Throws with every mistake in them. */
  static Volume of(Deployment deployment) {
    String name = nameIn(deployment);
    String blobPrefix = annotation(deployment, "blob-prefix", "");
    String path = annotation(deployment, "volume-path", "");
    String size = annotation(deployment, "storage-capacity", "1Gi");
    boolean isSpeltAsInGo = !annotation(deployment, "storage-class", "").isEmpty();
    String classKey = isSpeltAsInGo ? "storage-class" : "storage-class-name";
    String storageClass = annotation(deployment, classKey, "managed-premium-zrs");

    List<FieldError> errors = new ArrayList<>();
    FieldError.checkName(PREFIX + "resource-suffix", name).ifPresent(errors::add);
    FieldError.checkName(PREFIX + classKey, storageClass).ifPresent(errors::add);
    Stream.of("blob-prefix", "volume-path")
        .filter(key -> annotation(deployment, key, "").isEmpty())
        .forEach(key -> errors.add(FieldError.required(PREFIX + key)));
    if (size.length() > 32 || !size.matches(SIZE)) {
      errors.add(FieldError.invalid(PREFIX + "storage-capacity", size, "use a size such as 1Gi"));
    }
    if (!errors.isEmpty()) {
      throw new TerminalException(errors);
    }
    return new Volume(name, blobPrefix, path, new Quantity(size), storageClass);
  }

  /** The volume as it was made. */
  static Volume of(AzureVolumePopulator populator, PersistentVolumeClaim claim) {
    return new Volume(
        claim.getMetadata().getName(),
        populator.getSpec().blobPrefix(),
        populator.getSpec().volumePath(),
        claim.getSpec().getResources().getRequests().getOrDefault("storage", new Quantity("0")),
        claim.getSpec().getStorageClassName());
  }

  /** The volume in an object's annotations. Empty if there is none. */
  static String nameIn(HasMetadata object) {
    return annotation(object, "resource-suffix", "");
  }

  private static String annotation(HasMetadata object, String key, String fallback) {
    String value = object.getMetadata().getAnnotations().get(PREFIX + key);
    return value == null || value.isEmpty() ? fallback : value;
  }

  /** Whether it is a claim that is not backed by the populator of its name. */
  static boolean isForeign(HasMetadata part) {
    return part instanceof PersistentVolumeClaim claim
        && !source(claim.getMetadata().getName()).equals(claim.getSpec().getDataSourceRef());
  }

  /** The mark alone is not enough, since labels get copied. */
  static boolean isOurs(HasMetadata part) {
    return VolumeOperator.NAME.equals(part.getMetadata().getLabels().get(MANAGED_BY))
        && !isForeign(part);
  }

  AzureVolumePopulator populator() {
    var populator = new AzureVolumePopulator();
    populator.setMetadata(new ObjectMetaBuilder().withName(name).build());
    populator.setSpec(new AzureVolumePopulator.Spec(blobPrefix, path, Map.of()));
    return populator;
  }

  /** Points an existing populator at this volume's blobs, and keeps its download options. */
  void aim(AzureVolumePopulator populator) {
    var options = populator.getSpec().blobDownloadOptions();
    populator.setSpec(new AzureVolumePopulator.Spec(blobPrefix, path, options));
  }

  PersistentVolumeClaim claim() {
    var claim = new PersistentVolumeClaimBuilder().withNewMetadata().withName(name).endMetadata();
    return claim
        .withNewSpec()
        .withAccessModes("ReadWriteOnce")
        .withStorageClassName(storageClass)
        .withDataSourceRef(source(name))
        .withNewResources()
        .addToRequests("storage", capacity)
        .endResources()
        .endSpec()
        .build();
  }

  private static TypedObjectReference source(String name) {
    return new TypedObjectReference(
        AzureVolumePopulator.GROUP, AzureVolumePopulator.KIND, name, null);
  }

  @Override
  public String toString() {
    return "blob-prefix \"%s\", volume-path \"%s\", storage-capacity %s, storage-class-name %s"
        .formatted(blobPrefix, path, capacity, storageClass);
  }
}
