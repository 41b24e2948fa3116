/** The launcher's way to the API server. Not part of the API. */
@NullMarked
package io.operatortoolkit.launcher.internal.http;

import org.jspecify.annotations.NullMarked;
