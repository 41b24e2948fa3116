package io.operatortoolkit.benchmarks.josdk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentSpec;
import io.javaoperatorsdk.operator.api.config.informer.Informer;
import io.javaoperatorsdk.operator.api.config.informer.InformerEventSourceConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts the hash of a namespace's Moat ConfigMaps in the pod template of its Moat Deployments. */
@ControllerConfiguration(
    name = "moat-operator",
    informer = @Informer(labelSelector = MoatReconciler.MOAT))
public final class MoatReconciler implements Reconciler<Deployment> {
  static final String MOAT = "app.kubernetes.io/name=moat";

  private static final Logger log = LoggerFactory.getLogger(MoatReconciler.class);
  private static final String HASH = "moat.arxignis.com/config-hash";
  private static final String CONFIG_MAPS = "configmaps";

  @Override
  public List<EventSource<?, Deployment>> prepareEventSources(
      EventSourceContext<Deployment> context) {
    var configMaps =
        InformerEventSourceConfiguration.from(ConfigMap.class, Deployment.class)
            .withName(CONFIG_MAPS)
            .withLabelSelector(MOAT)
            .withNamespacesInheritedFromController()
            .withSecondaryToPrimaryMapper(
                map ->
                    context
                        .getPrimaryCache()
                        .list(map.getMetadata().getNamespace())
                        .map(ResourceID::fromResource)
                        .collect(toSet()))
            .build();
    return List.of(new InformerEventSource<>(configMaps, context));
  }

  @Override
  public UpdateControl<Deployment> reconcile(Deployment deployment, Context<Deployment> context) {
    var hashes = new TreeMap<String, String>();
    context
        .getSecondaryResourcesAsStream(ConfigMap.class, CONFIG_MAPS)
        .filter(map -> !map.getData().isEmpty() || !map.getBinaryData().isEmpty())
        .forEach(
            map ->
                hashes.put(map.getMetadata().getName(), hash(map.getBinaryData(), map.getData())));
    if (!hashes.isEmpty()) {
      String hash = hashes.size() == 1 ? hashes.firstEntry().getValue() : hash(Map.of(), hashes);
      if (!hash.equals(podAnnotations(deployment).get(HASH))) {
        context
            .resourceOperations()
            .jsonPatchPrimary(
                deployment,
                copy -> {
                  podAnnotations(copy).put(HASH, hash);
                  return copy;
                });
        log.info("Rolling the pods to the configuration {}", hash);
      }
    }
    log.info("Reconciled");
    return UpdateControl.noUpdate();
  }

  /** Keeps only what the framework and {@link #reconcile} read. */
  static Deployment trim(Deployment deployment) {
    deployment.getMetadata().setManagedFields(null);
    deployment.getMetadata().setAnnotations(null);
    deployment.setStatus(null);
    var pod = new ObjectMeta();
    pod.setAnnotations(podAnnotations(deployment));
    var spec = new DeploymentSpec();
    spec.setTemplate(new PodTemplateSpec(pod, null));
    deployment.setSpec(spec);
    return deployment;
  }

  private static Map<String, String> podAnnotations(Deployment deployment) {
    return deployment.getSpec().getTemplate().getMetadata().getAnnotations();
  }

  private static String hash(Map<String, String> binary, Map<String, String> text) {
    var entries = new TreeMap<String, byte[]>();
    binary.forEach((key, value) -> entries.put("b" + key, Base64.getDecoder().decode(value)));
    text.forEach((key, value) -> entries.put("s" + key, value.getBytes(UTF_8)));
    MessageDigest sha = Sha256.digest();
    entries.forEach(
        (key, value) -> {
          sha.update((key + '\0').getBytes(UTF_8));
          sha.update(value);
          sha.update((byte) 0);
        });
    return HexFormat.of().formatHex(sha.digest());
  }
}
