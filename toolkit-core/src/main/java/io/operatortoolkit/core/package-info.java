/** What the toolkit's modules share: careful writes, live reads, readiness and field errors. */
@NullMarked
package io.operatortoolkit.core;

import org.jspecify.annotations.NullMarked;
