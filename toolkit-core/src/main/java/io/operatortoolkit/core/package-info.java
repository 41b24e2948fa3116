/**
 * What the toolkit's modules share: careful writes, live reads, readiness and field errors. A
 * reconcile's context is a {@link io.operatortoolkit.core.CarefulClient}, and any program can have
 * one:
 *
 * <pre>{@code
 * CarefulClient careful = CarefulClient.of(client, "my-program");
 * Written<Deployment> written = careful.apply(deployment);
 * return Readiness.of(written.object()).isReady();
 * }</pre>
 */
@NullMarked
package io.operatortoolkit.core;

import org.jspecify.annotations.NullMarked;
