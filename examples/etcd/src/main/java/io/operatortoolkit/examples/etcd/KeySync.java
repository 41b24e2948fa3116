package io.operatortoolkit.examples.etcd;

import static java.time.temporal.ChronoUnit.SECONDS;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.operatortoolkit.controller.ClusterAccess;
import io.operatortoolkit.controller.ExternalSync;
import io.operatortoolkit.controller.ReconcileContext;
import io.operatortoolkit.controller.Result;
import io.operatortoolkit.core.ObjectKey;
import io.operatortoolkit.core.Query;
import io.operatortoolkit.core.TerminalException;
import java.time.Clock;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;

/**
 * Syncs one EtcdConfig. A key enters the {@link LastSynced} copy before it is put, and leaves only
 * after it has been deleted or handed over. So no crash loses track of one.
 */
record KeySync(Etcd etcd, Clock clock) implements ExternalSync.Ledger<EtcdConfig, EtcdConfig> {

  @Override
  public Result ensure(EtcdConfig config, ReconcileContext<EtcdConfig> context) throws Exception {
    // First, so that a new deletion policy is on record whatever fails below.
    Optional<EtcdConfig> copy = context.get(LastSynced.of(config));
    Map<String, String> recorded =
        copy.isPresent()
            ? LastSynced.adopt(context, config, copy.get())
            : LastSynced.recover(context, config);
    if (!config.mistakes().isEmpty()) {
      throw new TerminalException(config.mistakes());
    }

    Map<String, String> listed = config.values();
    Map<String, ObjectKey> conflicts = Claims.on(context, listed.keySet()).against(config);
    Map<String, String> wanted = Maps.filterKeys(listed, key -> !conflicts.containsKey(key));
    Set<String> dropped = new HashSet<>(Sets.difference(recorded.keySet(), listed.keySet()));
    if (!dropped.isEmpty()) {
      // The cache may be behind, and a delete cannot be taken back.
      dropped.retainAll(liveKeys(context, LastSynced.of(config)));
      dropped.removeAll(liveKeys(context, Query.sameAs(config)));
    }

    Map<String, String> stored = etcd.read(context, Sets.union(wanted.keySet(), dropped));
    var puts = Maps.filterEntries(wanted, it -> !it.getValue().equals(stored.get(it.getKey())));
    var deletes = Sets.intersection(Claims.handOver(context, dropped), stored.keySet());
    if (!recorded.keySet().containsAll(wanted.keySet())) {
      LastSynced.update(context, config, values -> wanted.forEach(values::putIfAbsent));
    }
    etcd.write(context, puts, deletes);
    if (!recorded.equals(wanted)) {
      LastSynced.update(
          context,
          config,
          values -> {
            values.keySet().removeAll(Sets.union(listed.keySet(), dropped));
            values.putAll(wanted);
          });
    }

    if (!puts.isEmpty() || !recorded.equals(wanted) || config.getStatus().lastSyncedTime == null) {
      context.editStatus(
          it -> it.getStatus().lastSyncedTime = clock.instant().truncatedTo(SECONDS));
    }
    if (!config.heldKeys().equals(wanted.keySet())) {
      context.editStatus(it -> it.getStatus().heldKeys = List.copyOf(wanted.keySet()));
    }
    if (!conflicts.isEmpty()) {
      var message = new StringJoiner("; ", "spec.items: ", "");
      conflicts.forEach((key, by) -> message.add("the key \"" + key + "\" is held by " + by));
      context.setCondition("Ready", false, "KeyConflict", message.toString());
    }
    return Result.done();
  }

  @Override
  public Result delete(EtcdConfig config, ReconcileContext<EtcdConfig> context) throws Exception {
    Optional<EtcdConfig> copy = context.getLive(LastSynced.of(config));
    if (!config.policy().equals("Delete")) {
      // A misspelt policy retains too. The copy must say so, or a sweep would delete the keys.
      copy.ifPresent(it -> LastSynced.adopt(context, config, it));
    } else if (copy.isPresent()) {
      release(context, LastSynced.recorded(config, copy.get()).keySet());
      context.delete(copy.get());
    } else {
      release(context, config.heldKeys());
    }
    return Result.done();
  }

  @Override
  public Query<EtcdConfig> records() {
    return Query.of(EtcdConfig.class);
  }

  @Override
  public Optional<ObjectKey> ownerOf(EtcdConfig copy) {
    return Optional.of(copy).filter(LastSynced::goesWithOriginal).map(LastSynced::originalOf);
  }

  @Override
  public void collect(EtcdConfig copy, ClusterAccess cluster) throws Exception {
    release(cluster, copy.values().keySet());
    cluster.delete(copy);
  }

  private void release(ClusterAccess cluster, Set<String> keys) throws Exception {
    Set<String> unwanted = Claims.handOver(cluster, keys);
    if (!unwanted.isEmpty()) {
      etcd.write(cluster, Map.of(), etcd.read(cluster, unwanted).keySet());
    }
  }

  private static Set<String> liveKeys(ClusterAccess cluster, Query<EtcdConfig> query) {
    return cluster.getLive(query).map(config -> config.values().keySet()).orElse(Set.of());
  }
}
