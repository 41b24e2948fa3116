package io.operatortoolkit.core.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.operatortoolkit.core.ApplyOption;
import io.operatortoolkit.core.CarefulClient;
import io.operatortoolkit.core.NotOursException;
import io.operatortoolkit.core.TerminalException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@code apply}.
 *
 * <p>What is known of the object may be stale, so each request carries a guard that the server
 * checks. A create carries resource version 1, which no existing object has: it cannot take over a
 * stranger's. An update carries the UID: it cannot bring back a deleted object, or hit its
 * successor. When a guard fails, the object is read live and the decision is made again.
 */
final class Applier {
  private static final int ATTEMPTS = 4;
  private static final List<String> SERVER_METADATA =
      List.of(
          "uid",
          "resourceVersion",
          "generation",
          "creationTimestamp",
          "deletionTimestamp",
          "deletionGracePeriodSeconds",
          "managedFields",
          "selfLink");

  private final CarefulWriter writer;
  private final ObjectRef ref;
  private final Map<String, Object> wanted;
  private final List<ApplyOption> options;
  private final @Nullable Owner owner;
  private final String manager;

  /** Takes {@code wanted} over, and modifies it. */
  Applier(
      CarefulWriter writer, ObjectRef ref, Map<String, Object> wanted, List<ApplyOption> options) {
    this.writer = writer;
    this.ref = ref;
    this.wanted = wanted;
    this.options = options;
    this.owner = writer.ownerOfWrites();
    this.manager = writer.fieldManager();
  }

  Write apply(Supplier<@Nullable RawObject> recall) {
    prepare();
    RawObject known = recall.get();
    boolean lostOne = false;
    for (int attempt = 1; ; attempt++) {
      if (known != null && !needsWrite(known)) {
        return Write.skipped(ref, known);
      }
      if (known == null) {
        requireLivingOwner(lostOne);
      }
      try {
        return send(known);
      } catch (ApiException e) {
        boolean guardMayHaveFailed = e.getCode() == 409 || (e.getCode() == 422 && known != null);
        if (!guardMayHaveFailed || attempt == ATTEMPTS) {
          throw CarefulWriter.explain(e);
        }
        RawObject live = writer.server.get(ref);
        if (known != null && (live == null || !live.uid().equals(known.uid()))) {
          writer.vanished(ref, known.uid(), known.resourceVersion(), false);
          lostOne = true;
        } else if (e.getCode() == 422) {
          throw CarefulWriter.explain(e);
        }
        known = live;
      }
    }
  }

  private void prepare() {
    Map<String, Object> metadata = Trees.child(wanted, "metadata");
    SERVER_METADATA.forEach(metadata::remove);
    if (ref.resource().hasStatus()) {
      wanted.remove("status");
    }
    if (ref.resource().namespaced()) {
      metadata.put("namespace", ref.key().namespace());
    } else {
      metadata.remove("namespace");
    }
    Map<String, Object> labels = Trees.child(metadata, "labels");
    labels.put(CarefulClient.MANAGED_BY, manager);
    if (owner != null) {
      labels.putAll(owner.inheritedLabels());
      if (!options.contains(ApplyOption.NO_OWNER)) {
        addOwnerReference(metadata, owner);
      }
    }
    if (ref.type().isSecret()) {
      // The server moves stringData into data, where we would own nothing and could drop nothing.
      Trees.map(wanted.remove("stringData"))
          .forEach(
              (key, value) ->
                  Trees.child(wanted, "data")
                      .put(key, Base64.getEncoder().encodeToString(("" + value).getBytes(UTF_8))));
    }
  }

  private void addOwnerReference(Map<String, Object> metadata, Owner controller) {
    String home = controller.key().namespace();
    if (!home.isEmpty() && !home.equals(ref.key().namespace())) {
      throw new TerminalException(
          "CannotOwn",
          ("%s cannot own %s, which is outside its namespace: apply it with ApplyOption.NO_OWNER,"
                  + " and delete it in a finalizer")
              .formatted(controller, ref));
    }
    List<Object> references = new ArrayList<>(Trees.list(metadata, "ownerReferences"));
    references.removeIf(reference -> Trees.text(reference, "uid").equals(controller.uid()));
    references.add(controller.reference());
    metadata.put("ownerReferences", references);
  }

  private boolean needsWrite(RawObject known) {
    if (options.contains(ApplyOption.CREATE_ONLY)) {
      return false;
    }
    if (!isOurs(known) && !options.contains(ApplyOption.TAKE_OVER)) {
      Map<String, Object> controller = known.controller();
      throw new NotOursException(
          "%s already exists and %s, so it is left alone: delete it, or use another name"
              .formatted(
                  ref,
                  controller.isEmpty()
                      ? "was not made for " + (owner == null ? manager : owner)
                      : "is controlled by %s %s (UID %s)"
                          .formatted(
                              controller.get("kind"),
                              controller.get("name"),
                              controller.get("uid"))));
    }
    if (ApplyCheck.isIdle(ref.type(), wanted, known, manager)) {
      return false;
    }
    Long rewritten = writer.rewrites().get(ref);
    return rewritten == null || rewritten != outcome(known);
  }

  /** Labels prove nothing, since other controllers copy them. */
  private boolean isOurs(RawObject object) {
    Map<String, Object> controller = object.controller();
    if (!controller.isEmpty()) {
      return owner != null && owner.uid().equals(controller.get("uid"));
    }
    return (owner == null || options.contains(ApplyOption.NO_OWNER))
        && !object.appliedBy(manager).isEmpty();
  }

  private void requireLivingOwner(boolean lostChild) {
    if (owner == null) {
      return;
    }
    if (owner.deleting()) {
      if (!options.contains(ApplyOption.NO_OWNER)) {
        throw new TerminalException(
            "OwnerDeleting",
            ("%s is not created, because %s is being deleted: if a clean-up needs it, apply it"
                    + " with ApplyOption.NO_OWNER")
                .formatted(ref, owner));
      }
    } else if ((lostChild || writer.doubtsOwner()) && !isAlive(owner)) {
      // When a child disappears, the garbage collector may know more of its owner than we do.
      throw new GoneException(ref + " is not created: " + owner + " was deleted", owner.uid());
    }
  }

  private boolean isAlive(Owner parent) {
    ApiResource resource = writer.server.discovery().resolve(parent.type());
    try {
      RawObject live = writer.server.get(new ObjectRef(resource, parent.key()), true);
      return live != null && live.uid().equals(parent.uid()) && !live.isDeleting();
    } catch (ApiException e) {
      // This only saves a create that the garbage collector would undo: not worth a permission.
      if (e.getCode() == 403) {
        return true;
      }
      throw e;
    }
  }

  private Write send(@Nullable RawObject known) {
    Map<String, Object> metadata = new LinkedHashMap<>(Trees.map(wanted, "metadata"));
    if (known == null) {
      metadata.put("resourceVersion", "1");
    } else {
      metadata.put("uid", known.uid());
    }
    Map<String, Object> body = new LinkedHashMap<>(wanted);
    body.put("metadata", metadata);
    RawObject reply = writer.send(ref, () -> writer.server.apply(ref, body), wanted, known);

    if (ApplyCheck.isIdle(ref.type(), wanted, reply, manager)) {
      writer.rewrites().remove(ref);
    } else {
      // A default or a webhook rewrote what we sent, and would do so again.
      writer.rewrites().put(ref, outcome(reply));
    }
    boolean changed =
        known == null
            || ApplyCheck.ownedFingerprint(known, manager)
                != ApplyCheck.ownedFingerprint(reply, manager);
    Write write = new Write(ref, known, reply, changed, wanted);
    writer.wrote(write, false);
    return write;
  }

  private long outcome(RawObject object) {
    return Json.fingerprint(List.of(wanted, ApplyCheck.ownedFingerprint(object, manager)));
  }
}
