package io.operatortoolkit.examples.etcd;

import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import io.operatortoolkit.core.FieldError;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keys and their values. The CRD in {@code config/} is generated from this class. */
@Group("etcd.dilshan.com")
@Version("v1")
@AdditionalPrinterColumn(name = "Ready", jsonPath = ".status.conditions[?(@.type=='Ready')].status")
@AdditionalPrinterColumn(
    name = "Age",
    jsonPath = ".metadata.creationTimestamp",
    type = AdditionalPrinterColumn.Type.DATE)
@SuppressWarnings("serial") // It is only ever serialized as JSON.
public final class EtcdConfig extends CustomResource<EtcdConfig.Spec, EtcdConfig.SyncStatus>
    implements Namespaced {
  private static final String POLICY = "etcd.dilshan.com/deletion-policy";
  private static final int LONGEST_NAME = 253 - LastSynced.SUFFIX.length();

  public record Item(@Required String key, @Required String value) {}

  public record Spec(@Nullable List<Item> items) {}

  public static final class SyncStatus {
    public @Nullable Instant lastSyncedTime;
    public @Nullable Long observedGeneration;
    public @Nullable List<Condition> conditions;

    /** Stands in for the copy if that is deleted first, as it can be with its namespace. */
    public @Nullable List<String> heldKeys;
  }

  @Override
  protected SyncStatus initStatus() {
    return new SyncStatus();
  }

  List<Item> items() {
    return spec == null || spec.items() == null ? List.of() : spec.items();
  }

  /** The values by key, in a new map. */
  Map<String, String> values() {
    var values = new LinkedHashMap<String, String>();
    items().forEach(item -> values.put(item.key(), item.value()));
    values.remove("");
    return values;
  }

  Set<String> heldKeys() {
    return status == null || status.heldKeys == null ? Set.of() : Set.copyOf(status.heldKeys);
  }

  String policy() {
    return getMetadata().getAnnotations().getOrDefault(POLICY, "Delete");
  }

  List<FieldError> mistakes() {
    var mistakes = new ArrayList<FieldError>();
    var seen = new HashSet<String>();
    for (int i = 0; i < items().size(); i++) {
      String key = items().get(i).key();
      if (key.isEmpty()) {
        mistakes.add(FieldError.invalid("spec.items[" + i + "].key", key, "must not be empty"));
      } else if (!seen.add(key)) {
        mistakes.add(FieldError.duplicate("spec.items[" + i + "].key", key));
      }
    }
    if (!List.of("Delete", "Retain").contains(policy())) {
      String field = "metadata.annotations[" + POLICY + "]";
      mistakes.add(FieldError.invalid(field, policy(), "must be Delete or Retain"));
    }
    if (getMetadata().getName().length() > LONGEST_NAME) {
      String why = "must leave room for " + LastSynced.SUFFIX;
      mistakes.add(FieldError.invalid("metadata.name", getMetadata().getName(), why));
    }
    return mistakes;
  }
}
