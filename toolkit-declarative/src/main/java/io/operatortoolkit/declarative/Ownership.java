package io.operatortoolkit.declarative;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.operatortoolkit.core.CarefulClient;
import io.operatortoolkit.core.ObjectKey;
import io.operatortoolkit.core.TerminalException;
import io.operatortoolkit.declarative.Installation.Liberty;
import io.operatortoolkit.declarative.Member.Tie;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Whose an object is: what one owner's installation marks its objects with, and looks for. */
final class Ownership {
  static final String MARK = "operatortoolkit.io/installation";

  /** Ours, and what people who know Flux, Helm, kpt or Argo CD would write. */
  private static final Map<String, String> KEEP =
      Map.of(
          Installation.KEEP,
          "true",
          "kustomize.toolkit.fluxcd.io/prune",
          "disabled",
          "helm.sh/resource-policy",
          "keep",
          "cli-utils.sigs.k8s.io/on-remove",
          "keep",
          "argocd.argoproj.io/sync-options",
          "prune=false");

  private final Installation installation;
  private final @Nullable HasMetadata owner;
  private final String ownerNamespace;
  private final String home;
  private final String mark;

  Ownership(CarefulClient client, Installation installation) {
    this.installation = installation;
    this.owner = client.owner().orElse(null);
    this.ownerNamespace = owner == null ? "" : ObjectKey.of(owner).namespace();
    this.home = ownerNamespace.isEmpty() ? installation.namespace() : ownerNamespace;
    if (home.isEmpty()) {
      throw new IllegalStateException(
          "The "
              + installation
              + " has no owner in a namespace, so give it one with in(namespace)");
    }
    // Without the owner's UID, so that its successor finds what was kept for it.
    this.mark =
        client.fieldManager()
            + "/"
            + installation.name()
            + (owner == null
                ? " in " + home
                : " of " + owner.getKind() + " " + ObjectKey.of(owner));
  }

  /** The namespace of the inventory, and of objects that name none. */
  String home() {
    return home;
  }

  String mark() {
    return mark;
  }

  String inventoryName() {
    return installation.name()
        + "-inventory"
        + (owner == null ? "" : "-" + owner.getMetadata().getUid());
  }

  /** Whether the garbage collector could take the inventory and leave objects that are in it. */
  boolean needsFinalizer() {
    return owner != null && installation.may(Liberty.BEYOND_NAMESPACE);
  }

  /** Decides how a wanted object is tied to the installation. */
  Member tie(Member member, HasMetadata wanted) {
    boolean outside = !ownerNamespace.isEmpty() && !ownerNamespace.equals(member.namespace());
    if (outside && !installation.may(Liberty.BEYOND_NAMESPACE)) {
      throw new TerminalException(
          "CannotOwn",
          ("%s is outside the namespace %s, so its owner cannot own it: take it out of the tree, or use"
                  + " Installation.beyondNamespace() and call delete from a finalizer")
              .formatted(member, ownerNamespace));
    }
    // The garbage collector asks no questions, so what needs care gets no owner reference.
    boolean owned = owner != null && !outside && !member.holdsOthers() && !isKept(wanted);
    return member.withTie(owned ? Tie.OWNED : Tie.UNOWNED);
  }

  /** Why a live object is not the recorded one, or no longer ours. */
  Optional<String> objection(Member member, HasMetadata live) {
    if (!member.uid().isEmpty() && !member.uid().equals(live.getMetadata().getUid())) {
      return Optional.of("it was replaced by another object of that name");
    }
    if (!isControlledByOwner(live)) {
      Optional<OwnerReference> controller = controller(live);
      if (controller.isPresent()) {
        return Optional.of(
            "it is controlled by " + controller.get().getKind() + " " + controller.get().getName());
      }
      if (member.tie() == Tie.OWNED) {
        return Optional.of("it has no reference to its owner");
      }
    }
    return isMarked(live)
        ? Optional.empty()
        : Optional.of("it is not annotated as part of " + mark);
  }

  boolean isMarked(HasMetadata object) {
    return mark.equals(annotation(object, MARK));
  }

  boolean isControlledByOwner(HasMetadata object) {
    return controller(object).filter(this::isOwner).isPresent();
  }

  boolean isOwner(OwnerReference reference) {
    return owner != null && reference.getUid().equals(owner.getMetadata().getUid());
  }

  static Optional<OwnerReference> controller(HasMetadata object) {
    return object.getMetadata().getOwnerReferences().stream()
        .filter(reference -> Boolean.TRUE.equals(reference.getController()))
        .findFirst();
  }

  static boolean isKept(HasMetadata object) {
    return KEEP.entrySet().stream()
        .anyMatch(
            keep ->
                annotation(object, keep.getKey())
                    .toLowerCase(Locale.ROOT)
                    .contains(keep.getValue()));
  }

  static String annotation(HasMetadata object, String key) {
    Map<String, String> annotations = object.getMetadata().getAnnotations();
    return annotations == null ? "" : annotations.getOrDefault(key, "");
  }
}
