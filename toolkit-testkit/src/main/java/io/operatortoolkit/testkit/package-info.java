/**
 * A real Kubernetes control plane for tests. Start at {@link
 * io.operatortoolkit.testkit.ControlPlaneExtension} in JUnit, or at {@link
 * io.operatortoolkit.testkit.ControlPlane} in plain code.
 *
 * <pre>{@code
 * try (ControlPlane plane = ControlPlane.start();
 *     TestNamespace namespace = plane.newNamespace()) {
 *   Account reader = namespace.account("reader").grant("list", "configmaps");
 *   reader.client().configMaps().list();
 *   return reader.requests();
 * }
 * }</pre>
 */
@NullMarked
package io.operatortoolkit.testkit;

import org.jspecify.annotations.NullMarked;
