/**
 * Sets up where traces and metrics go, for a program that does not use the launcher.
 *
 * <pre>{@code
 * try (Telemetry telemetry = Telemetry.named("mirror").otlp("http://localhost:4318").start();
 *     Operator operator = Operator.named("mirror").telemetry(telemetry).build(client)) {
 *   operator.add(controller).start();
 *   shutdown.await();
 * }
 * }</pre>
 */
@NullMarked
package io.operatortoolkit.telemetry;

import org.jspecify.annotations.NullMarked;
