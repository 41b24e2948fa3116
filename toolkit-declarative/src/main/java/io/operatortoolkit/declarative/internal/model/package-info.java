/** The objects of a build, their identities, and ways to select them and their fields. */
@NullMarked
package io.operatortoolkit.declarative.internal.model;

import org.jspecify.annotations.NullMarked;
