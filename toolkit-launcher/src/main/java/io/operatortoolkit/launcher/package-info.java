/**
 * An operator's {@code main}: flags, logging, probes and signals. Start at {@link
 * io.operatortoolkit.launcher.Launcher}.
 *
 * <pre>{@code
 * Flag<String> region = Flag.text("region", "north", "Where new shops go.");
 * Launcher.named("shop").flag(region).run(args, operator -> operator.add(shopsIn(region.get())));
 * }</pre>
 */
@NullMarked
package io.operatortoolkit.launcher;

import org.jspecify.annotations.NullMarked;
