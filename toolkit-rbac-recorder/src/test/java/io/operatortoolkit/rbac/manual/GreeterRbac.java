package io.operatortoolkit.rbac.manual;

import io.operatortoolkit.rbac.RbacExtension;
import io.operatortoolkit.rbac.RoleLayout;
import java.nio.file.Path;

final class GreeterRbac extends RbacExtension {
  GreeterRbac() {
    super(
        Path.of("src/test/config/rbac.yaml"),
        RoleLayout.named("greeter", "greeter-system")
            .boundTo("greeter")
            .fixedName("configmaps", "settings"));
  }
}
