/**
 * The runtime: a {@link io.operatortoolkit.controller.Controller} says what to watch and how to
 * reconcile it, and an {@link io.operatortoolkit.controller.Operator} runs controllers.
 *
 * <pre>{@code
 * Controller<ConfigMap> mirror =
 *     Controller.of(ConfigMap.class)
 *         .owns(Secret.class)
 *         .reconcile(
 *             (source, context) -> {
 *               context.apply(secretFor(source));
 *               return Result.done();
 *             });
 * return Operator.named("mirror").build(client).add(mirror).start();
 * }</pre>
 */
@NullMarked
package io.operatortoolkit.controller;

import org.jspecify.annotations.NullMarked;
