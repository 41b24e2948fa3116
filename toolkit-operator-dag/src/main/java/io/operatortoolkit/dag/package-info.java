/**
 * Runs operands in dependency order, and removes them in reverse. Start at {@link
 * io.operatortoolkit.dag.OperandGraph}.
 */
@NullMarked
package io.operatortoolkit.dag;

import org.jspecify.annotations.NullMarked;
