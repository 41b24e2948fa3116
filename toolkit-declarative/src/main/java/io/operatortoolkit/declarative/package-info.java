/**
 * Keeps an operator's objects as YAML. {@link io.operatortoolkit.declarative.Kustomize} builds a
 * kustomize tree in process, a {@link io.operatortoolkit.declarative.Transform} adjusts it, and an
 * {@link io.operatortoolkit.declarative.Installation} applies and prunes the result.
 *
 * <pre>{@code
 * Manifests wanted = Kustomize.fromDirectory(Path.of("shop")).render(Transform.replicas(3));
 * return Installation.named("shop").apply(context, wanted).isReady();
 * }</pre>
 */
@NullMarked
package io.operatortoolkit.declarative;

import org.jspecify.annotations.NullMarked;
