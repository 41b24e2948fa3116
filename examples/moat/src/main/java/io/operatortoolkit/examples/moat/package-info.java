@NullMarked
package io.operatortoolkit.examples.moat;

import org.jspecify.annotations.NullMarked;
