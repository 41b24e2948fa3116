package io.operatortoolkit.controller;

import io.operatortoolkit.core.internal.ApiException;
import io.operatortoolkit.core.internal.ApiResource;
import io.operatortoolkit.core.internal.ApiServer;
import io.operatortoolkit.core.internal.RawObject;
import io.operatortoolkit.core.internal.TypeId;

/**
 * Deleting a CRD deletes every object of its kind, though nobody asked for any one of them to go.
 * Ask after an object was seen to be gone or going: the CRD is marked before its first object is.
 */
final class Uninstall {
  private static final ApiResource CRDS =
      new ApiResource(
          new TypeId("apiextensions.k8s.io/v1", "CustomResourceDefinition"),
          "customresourcedefinitions",
          false,
          true);

  private Uninstall() {}

  static boolean isUnderWay(ControllerRunner<?> runner) {
    if (!runner.type.group().contains(".")) {
      return false;
    }
    ApiServer server = runner.services.server();
    try {
      RawObject crd =
          server.get(CRDS.ref("", server.discovery().resolve(runner.type).toString()), true);
      if (crd != null) {
        return crd.isDeleting();
      }
    } catch (ApiException e) {
      // An operator with only Roles cannot read its CRD.
      if (e.getCode() != 403) {
        throw e;
      }
    }
    return server.discovery().isGoingAway(runner.type);
  }
}
