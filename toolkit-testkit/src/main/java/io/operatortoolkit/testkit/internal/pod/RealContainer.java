package io.operatortoolkit.testkit.internal.pod;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateBuilder;
import io.fabric8.kubernetes.api.model.ContainerStateRunning;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStateTerminatedBuilder;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.ContainerStatusBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.operatortoolkit.testkit.internal.container.ContainerLaunch;
import io.operatortoolkit.testkit.internal.container.ContainerMustWait;
import io.operatortoolkit.testkit.internal.container.ContainerRun;
import io.operatortoolkit.testkit.internal.container.MappedProgram;
import io.operatortoolkit.testkit.internal.container.PodSandbox;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.InvalidPathException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A container whose image is mapped. It is started, and started again as the pod's policy says. */
final class RealContainer implements PodContainer {
  private static final Duration RETRY = Duration.ofMillis(250);
  private static final Duration FIRST_BACKOFF = Duration.ofMillis(250);
  private static final Duration LONGEST_BACKOFF = Duration.ofSeconds(4);

  /** After a run of this length, the backoff starts over. */
  private static final Duration STABLE = Duration.ofSeconds(5);

  private final String name;
  private final Role role;
  private final ImageMap images;
  private final PodSandbox sandbox;

  // Other threads read these two, to kill the container. A start sets both under the lock.
  private volatile @Nullable ContainerRun current;
  private volatile int restarts;

  private String image;
  private ContainerStateWaiting waiting = new ContainerStateWaiting(null, "PodInitializing");
  private @Nullable ContainerStateTerminated lastEnd;
  private @Nullable ContainerStateTerminated finalEnd;
  private Duration backoff = FIRST_BACKOFF;
  private long nextStart = System.nanoTime();

  RealContainer(Container spec, Role role, ImageMap images, PodSandbox sandbox) {
    this.name = spec.getName();
    this.image = spec.getImage();
    this.role = role;
    this.images = images;
    this.sandbox = sandbox;
  }

  static Stream<Container> allOf(Pod pod) {
    PodSpec spec = pod.getSpec();
    return Stream.concat(spec.getInitContainers().stream(), spec.getContainers().stream());
  }

  static Container named(Pod pod, String name) {
    return allOf(pod).filter(each -> each.getName().equals(name)).findFirst().orElseThrow();
  }

  @Override
  public Role role() {
    return role;
  }

  @Override
  public void run(Pod pod, boolean isKeptFailing) {
    Container spec = named(pod, name);
    boolean isReplaced = !spec.getImage().equals(image);
    ContainerRun run = current;
    if (run != null) {
      if (isKeptFailing) {
        run.kill();
      } else if (run.end().isEmpty() && (isReplaced || !run.probe())) {
        long grace = pod.getSpec().getTerminationGracePeriodSeconds();
        run.stop(System.nanoTime() + TimeUnit.SECONDS.toNanos(grace));
      }
      run.end().ifPresent(end -> ended(pod, run, end, isReplaced));
    } else if (finalEnd == null && isKeptFailing) {
      waiting = new ContainerStateWaiting("kept failing by the test", "CrashLoopBackOff");
      if ("Never".equals(pod.getSpec().getRestartPolicy())) {
        finalEnd =
            new ContainerStateTerminatedBuilder().withExitCode(1).withReason("Error").build();
      }
    } else if (finalEnd == null && System.nanoTime() - nextStart >= 0) {
      start(pod, spec);
    }
  }

  private void start(Pod pod, Container spec) {
    nextStart = System.nanoTime() + RETRY.toNanos();
    try {
      MappedProgram program =
          images
              .find(pod, spec)
              .orElseThrow(
                  () ->
                      new ContainerMustWait(
                          "ErrImagePull", "no program is mapped to " + spec.getImage()));
      var launch = new ContainerLaunch(pod, spec, program, sandbox);
      synchronized (this) {
        current = new ContainerRun(launch);
        restarts = lastEnd == null ? 0 : restarts + 1;
      }
      image = spec.getImage();
    } catch (ContainerMustWait e) {
      waiting = e.asState();
    } catch (IOException | UncheckedIOException e) {
      waiting = new ContainerStateWaiting(e.toString(), "CreateContainerError");
    } catch (InvalidPathException e) {
      // Its message has the path, into which a Secret's value may have been expanded.
      waiting = new ContainerStateWaiting("bad path: " + e.getReason(), "CreateContainerError");
    }
  }

  private void ended(Pod pod, ContainerRun run, ContainerStateTerminated end, boolean isReplaced) {
    current = null;
    if (isReplaced) {
      lastEnd = end;
      waiting = new ContainerStateWaiting(null, "ContainerCreating");
      nextStart = System.nanoTime();
    } else if (startsAgain(pod, end.getExitCode() != 0 || run.wasUnhealthy())) {
      lastEnd = end;
      Duration pause = run.age().compareTo(STABLE) >= 0 ? FIRST_BACKOFF : backoff;
      backoff = Collections.min(List.of(pause.multipliedBy(2), LONGEST_BACKOFF));
      nextStart = System.nanoTime() + pause.toNanos();
      waiting =
          new ContainerStateWaiting(
              "back-off " + pause.toMillis() + "ms restarting container " + name,
              "CrashLoopBackOff");
    } else {
      finalEnd = end;
    }
  }

  private boolean startsAgain(Pod pod, boolean hasFailed) {
    String policy = pod.getSpec().getRestartPolicy();
    return switch (role) {
      case SIDECAR -> true;
      case INIT -> hasFailed && !policy.equals("Never");
      case MAIN -> policy.equals("Always") || (hasFailed && policy.equals("OnFailure"));
    };
  }

  @Override
  public void stop(long deadline) {
    ContainerRun run = current;
    if (run != null) {
      run.stop(deadline);
      finalEnd = run.end().orElse(null);
      current = finalEnd == null ? run : null;
    } else if (finalEnd == null) {
      finalEnd = lastEnd;
      lastEnd = null;
    }
  }

  /**
   * Sends SIGKILL, from any thread. If the container was running, it returns a test of whether a
   * pod's status shows that.
   */
  synchronized Optional<Predicate<PodStatus>> kill() {
    int killed = restarts;
    ContainerRun run = current;
    if (run == null) {
      return Optional.empty();
    }
    run.kill();
    return Optional.of(
        pod ->
            Stream.concat(
                    pod.getInitContainerStatuses().stream(), pod.getContainerStatuses().stream())
                .anyMatch(each -> each.getName().equals(name) && showsEnd(each, killed)));
  }

  /**
   * Whether the run with this restart count has ended. The status comes from a watch, so it can
   * also be from before that run began.
   */
  static boolean showsEnd(ContainerStatus status, int run) {
    ContainerState state = status.getState();
    boolean hasEnded =
        state.getTerminated() != null
            || (state.getWaiting() != null && status.getLastState().getTerminated() != null);
    return status.getRestartCount() > run || (status.getRestartCount() == run && hasEnded);
  }

  @Override
  public ContainerStatus status() {
    ContainerRun run = current;
    var state = new ContainerState();
    if (run != null) {
      state.setRunning(new ContainerStateRunning(run.startedAt()));
    } else if (finalEnd != null) {
      state.setTerminated(finalEnd);
    } else {
      state.setWaiting(waiting);
    }
    return new ContainerStatusBuilder()
        .withName(name)
        .withImage(image)
        .withImageID("")
        .withReady(run != null && role != Role.INIT && run.problem().isEmpty())
        .withStarted(run != null && run.isStarted())
        .withRestartCount(restarts)
        .withLastState(new ContainerStateBuilder().withTerminated(lastEnd).build())
        .withState(state)
        .build();
  }

  @Override
  public Optional<String> problem() {
    return Optional.ofNullable(current).flatMap(ContainerRun::problem);
  }
}
