package io.operatortoolkit.controller;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** An external system, in memory, whose entries can carry a mark. */
class Directory implements ExternalSync.MarkedSystem<Gadget> {
  record Entry(String mark, String text) {}

  final Map<String, Entry> entries = new ConcurrentHashMap<>();
  final List<String> writes = new CopyOnWriteArrayList<>();

  @Override
  public String idOf(Gadget gadget) {
    return gadget.getSpec().entry;
  }

  @Override
  public Map<String, String> list(ClusterAccess cluster) throws Exception {
    Map<String, String> marks = new HashMap<>();
    entries.forEach((id, entry) -> marks.put(id, entry.mark()));
    return marks;
  }

  @Override
  public ExternalSync.Lookup find(String id, ClusterAccess cluster) throws Exception {
    Entry entry = entries.get(id);
    return entry == null ? ExternalSync.Lookup.absent() : ExternalSync.Lookup.found(entry.mark());
  }

  @Override
  public Result ensure(Gadget gadget, String mark, ReconcileContext<Gadget> context)
      throws Exception {
    Entry wanted = new Entry(mark, gadget.getSpec().text);
    if (!wanted.equals(entries.get(idOf(gadget)))) {
      put(idOf(gadget), wanted);
    }
    return Result.done();
  }

  @Override
  public void delete(String id, ClusterAccess cluster) throws Exception {
    writes.add("delete " + id);
    entries.remove(id);
  }

  private void put(String id, Entry entry) {
    writes.add("put " + id + "=" + entry.text());
    entries.put(id, entry);
  }
}
