/**
 * Admission and conversion webhooks. Describe them with {@link
 * io.operatortoolkit.webhook.AdmissionWebhook} and {@link
 * io.operatortoolkit.webhook.ConversionWebhook}, gather them in {@link
 * io.operatortoolkit.webhook.Webhooks}, and serve them with {@link
 * io.operatortoolkit.webhook.WebhookServer}.
 *
 * <pre>{@code
 * Webhooks webhooks =
 *     Webhooks.named("teams")
 *         .add(AdmissionWebhook.of(Deployment.class).validating(Validators.requireLabels("team")));
 * CertificateManager certificates =
 *     CertificateManager.forService("ops", "teams").injectInto(webhooks).start(client);
 * return WebhookServer.of(webhooks).certificates(certificates).start();
 * }</pre>
 */
@NullMarked
package io.operatortoolkit.webhook;

import org.jspecify.annotations.NullMarked;
