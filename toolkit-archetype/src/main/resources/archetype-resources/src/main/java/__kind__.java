package ${package};

import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;

/** The custom resource. The build makes its CRD from this class. */
@Group("${apiGroup}")
@Version("v1")
@Plural("${plural}")
public final class ${kind} extends CustomResource<${kind}.Spec, ${kind}.State>
    implements Namespaced {

  /** What the user asks for. */
  public record Spec(@Required String text) {}

  /** What the operator reports. The toolkit fills in these two; set yours with editStatus. */
  public static final class State {
    public Long observedGeneration;
    public List<Condition> conditions;
  }
}
