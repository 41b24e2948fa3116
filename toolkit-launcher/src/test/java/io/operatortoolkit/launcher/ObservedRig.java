package io.operatortoolkit.launcher;

import com.example.observed.ObservedOperator;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.operatortoolkit.harness.OperatorProcess;
import io.operatortoolkit.testkit.Account;
import io.operatortoolkit.testkit.ControlPlaneExtension;
import io.operatortoolkit.testkit.TestNamespace;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@link ObservedOperator} on one namespace. */
@ExtendWith(ControlPlaneExtension.class)
abstract class ObservedRig {
  TestNamespace namespace;
  KubernetesClient admin;
  Account account;
  Path home;
  private Programs programs;

  @BeforeEach
  void prepare(TestNamespace namespace, @TempDir Path home) {
    this.namespace = namespace;
    this.home = home;
    admin = namespace.client();
    account = namespace.account("observed").grant("*", "*.*");
    programs = new Programs(home);
  }

  @AfterEach
  void stop() {
    programs.close();
  }

  OperatorProcess start(Map<String, String> variables, String... flags) {
    Map<String, String> environment = new HashMap<>(variables);
    environment.put("KUBECONFIG", account.kubeconfig().toString());
    environment.put("WATCH_NAMESPACE", namespace.name());
    environment.put("WEBHOOK_BIND_ADDRESS", "0");
    return programs.start(ObservedOperator.class.getName(), environment, flags);
  }

  void createSource(String name) {
    admin
        .resource(
            new ConfigMapBuilder()
                .withNewMetadata()
                .withName(name)
                .addToLabels("mirror", "true")
                .endMetadata()
                .addToData("a", "b")
                .build())
        .create();
  }

  /** The first group of a pattern, once the log has it. */
  static String fromLog(OperatorProcess process, String pattern) {
    Matcher line = Pattern.compile(pattern).matcher("");
    process.await("the log matches " + pattern, () -> line.reset(process.log()).find());
    return line.group(1);
  }
}
