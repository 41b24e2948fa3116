@NullMarked
package io.operatortoolkit.examples.website;

import org.jspecify.annotations.NullMarked;
