@NullMarked
package io.operatortoolkit.examples.volume;

import org.jspecify.annotations.NullMarked;
