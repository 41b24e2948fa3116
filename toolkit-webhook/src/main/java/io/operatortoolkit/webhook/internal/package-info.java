/** HTTPS and certificates, shared with the launcher. Not API: it may change in any release. */
@NullMarked
package io.operatortoolkit.webhook.internal;

import org.jspecify.annotations.NullMarked;
