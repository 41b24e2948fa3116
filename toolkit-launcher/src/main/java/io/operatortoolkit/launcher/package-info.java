/**
 * An operator's {@code main}: flags, logging, probes and signals. Start at {@link
 * io.operatortoolkit.launcher.Launcher}.
 */
@NullMarked
package io.operatortoolkit.launcher;

import org.jspecify.annotations.NullMarked;
