@NullMarked
package io.operatortoolkit.examples.apikey;

import org.jspecify.annotations.NullMarked;
