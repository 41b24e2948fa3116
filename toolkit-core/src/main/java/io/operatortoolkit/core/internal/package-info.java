/**
 * Shared by the toolkit's modules. Not part of the API: anything here can change in any release.
 */
@NullMarked
package io.operatortoolkit.core.internal;

import org.jspecify.annotations.NullMarked;
