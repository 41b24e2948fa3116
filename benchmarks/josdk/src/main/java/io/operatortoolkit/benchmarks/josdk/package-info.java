/** The website and Moat examples, written on Java Operator SDK. */
@NullMarked
package io.operatortoolkit.benchmarks.josdk;

import org.jspecify.annotations.NullMarked;
