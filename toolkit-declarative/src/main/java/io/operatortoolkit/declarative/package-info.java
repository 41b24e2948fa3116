/**
 * Keeps an operator's objects as YAML. {@link io.operatortoolkit.declarative.Kustomize} builds a
 * kustomize tree in process, a {@link io.operatortoolkit.declarative.Transform} adjusts it, and an
 * {@link io.operatortoolkit.declarative.Installation} applies and prunes the result.
 */
@NullMarked
package io.operatortoolkit.declarative;

import org.jspecify.annotations.NullMarked;
