/** Loads a tree of kustomizations once, and renders it. */
@NullMarked
package io.operatortoolkit.declarative.internal.tree;

import org.jspecify.annotations.NullMarked;
