@NullMarked
package io.operatortoolkit.examples.etcd;

import org.jspecify.annotations.NullMarked;
