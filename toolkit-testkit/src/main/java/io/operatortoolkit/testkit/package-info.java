/**
 * A real Kubernetes control plane for tests. Start at {@link
 * io.operatortoolkit.testkit.ControlPlaneExtension} in JUnit, or at {@link
 * io.operatortoolkit.testkit.ControlPlane} in plain code.
 */
@NullMarked
package io.operatortoolkit.testkit;

import org.jspecify.annotations.NullMarked;
