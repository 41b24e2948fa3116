/** The runtime's mechanisms. Not part of the API: anything here can change in any release. */
@NullMarked
package io.operatortoolkit.controller.internal;

import org.jspecify.annotations.NullMarked;
