/**
 * Admission and conversion webhooks. Describe them with {@link
 * io.operatortoolkit.webhook.AdmissionWebhook} and {@link
 * io.operatortoolkit.webhook.ConversionWebhook}, gather them in {@link
 * io.operatortoolkit.webhook.Webhooks}, and serve them with {@link
 * io.operatortoolkit.webhook.WebhookServer}.
 */
@NullMarked
package io.operatortoolkit.webhook;

import org.jspecify.annotations.NullMarked;
