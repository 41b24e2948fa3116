/** Programs that measure the toolkit, each as ratios within one run. */
@NullMarked
package io.operatortoolkit.benchmarks;

import org.jspecify.annotations.NullMarked;
