package io.operatortoolkit.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.operatortoolkit.controller.ExternalSync.SweepReport;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;

/** External syncs that sweep all the time. */
abstract class SweepBench extends PatternBench {
  final List<SweepReport> reports = new CopyOnWriteArrayList<>();

  @BeforeEach
  void allowReadingTheCrd() {
    account.grantClusterWide("get", "customresourcedefinitions.apiextensions.k8s.io");
  }

  <T extends HasMetadata> ExternalSync<T> sweeping(Controller.Builder<T> builder) {
    return ExternalSync.of(builder.reportingReady(), FINALIZER)
        .sweepEvery(OFTEN)
        .onSweep(reports::add);
  }

  Controller<Gadget> syncing(Directory directory) {
    return sweeping(Controller.of(Gadget.class)).withMarks("production", directory);
  }

  /** Waits for a sweep that began after this call, and for one more. */
  SweepReport nextSweeps() {
    int before = reports.size();
    eventually(() -> assertThat(reports).hasSizeGreaterThan(before + 2));
    return reports.get(before + 2);
  }

  String markOf(String name) {
    return "production/Gadget.patterns.example.com/" + namespace.name() + "/" + name + "/";
  }

  /** An entry that an earlier run has left. */
  void seed(Directory directory, String name) {
    directory.entries.put(name, new Directory.Entry(markOf(name), "x"));
  }

  static Gadget wanting(String name, String entry, String text) {
    Gadget gadget = Gadget.of(name, text);
    gadget.getSpec().entry = entry;
    return gadget;
  }

  static Gadget wanting(String name) {
    return wanting(name, name, "x");
  }

  void stripAndDelete(String name) {
    patch(gadget(name), "{'metadata':{'finalizers':null}}");
    gadget(name).delete();
  }
}
