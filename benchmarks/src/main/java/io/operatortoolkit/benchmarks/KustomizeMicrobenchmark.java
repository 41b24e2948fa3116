package io.operatortoolkit.benchmarks;

import io.operatortoolkit.declarative.Kustomize;
import io.operatortoolkit.declarative.Manifests;
import java.util.Map;
import org.openjdk.jmh.annotations.Benchmark;

/** A tree of ten objects with one patch. */
public class KustomizeMicrobenchmark extends Microbenchmark {
  private final Map<String, String> files = KustomizeTrees.flat(1, true);
  private final Kustomize tree = Kustomize.fromMemory(files, "base");
  private int site;

  @Benchmark
  public Manifests parseAndRender() {
    return Kustomize.fromMemory(files, "base").render();
  }

  @Benchmark
  public Manifests renderForOneObject() {
    return KustomizeBenchmark.renderFor("site" + site++, tree);
  }
}
