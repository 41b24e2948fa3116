/**
 * Least-privilege RBAC from what an operator asks of the API server while its tests run. Start at
 * {@link io.operatortoolkit.rbac.RbacExtension}, or without JUnit at {@link
 * io.operatortoolkit.rbac.RbacRecorder}.
 *
 * <pre>{@code
 * RbacRecorder recorder = new RbacRecorder();
 * try (KubernetesClient client = recorder.client(config, admin)) {
 *   client.configMaps().inNamespace("shop").list();
 * }
 * return recorder.manifest(RoleLayout.named("shop", "shop-system")).toYaml();
 * }</pre>
 */
@NullMarked
package io.operatortoolkit.rbac;

import org.jspecify.annotations.NullMarked;
