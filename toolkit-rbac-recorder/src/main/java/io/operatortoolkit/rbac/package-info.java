/**
 * Least-privilege RBAC from what an operator asks of the API server while its tests run. Start at
 * {@link io.operatortoolkit.rbac.RbacExtension}, or without JUnit at {@link
 * io.operatortoolkit.rbac.RbacRecorder}.
 */
@NullMarked
package io.operatortoolkit.rbac;

import org.jspecify.annotations.NullMarked;
