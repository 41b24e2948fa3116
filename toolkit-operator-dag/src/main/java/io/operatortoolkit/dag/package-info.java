/**
 * Runs operands in dependency order, and removes them in reverse. Start at {@link
 * io.operatortoolkit.dag.OperandGraph}.
 *
 * <pre>{@code
 * OperandGraph<Shop> graph =
 *     OperandGraph.of(
 *         g -> {
 *           var database = g.operand("database").ensure(Shop::createDatabase);
 *           g.operand("server").requires(database).ensure(Shop::createServer);
 *         });
 * return graph.run(shop).isDone();
 * }</pre>
 */
@NullMarked
package io.operatortoolkit.dag;

import org.jspecify.annotations.NullMarked;
