package sysvdev.launch;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The shutdown hooks of a rank that is a thread, under the rules of {@link Runtime}'s. */
final class ShutdownHooks {
  private static final long POLL_MILLIS = 20;

  private final List<Thread> hooks = new ArrayList<>();
  private boolean closed;

  synchronized void add(Thread hook) {
    requireOpen();
    if (hook.isAlive()) {
      throw new IllegalArgumentException("the hook is running already");
    }
    if (hooks.contains(hook)) {
      throw new IllegalArgumentException("the hook has been added already");
    }
    hooks.add(hook);
  }

  synchronized boolean remove(Thread hook) {
    requireOpen();
    return hooks.remove(Objects.requireNonNull(hook));
  }

  /** Does nothing the second time. */
  synchronized void start() {
    if (closed) {
      return;
    }
    closed = true;
    for (Thread hook : hooks) {
      try {
        hook.start();
      } catch (IllegalThreadStateException startedByTheProgram) {
        // It has run, or is running.
      }
    }
  }

  synchronized boolean contains(Thread thread) {
    return hooks.contains(thread);
  }

  /** Stops waiting for a hook. */
  synchronized void forget(Thread hook) {
    hooks.remove(hook);
  }

  /** No hook starts or is awaited from now on. */
  synchronized void discard() {
    closed = true;
    hooks.clear();
    notifyAll();
  }

  /** Waits until the hooks have ended or are discarded. */
  synchronized void await() {
    while (hooks.stream().anyMatch(Thread::isAlive)) {
      try {
        wait(POLL_MILLIS);
      } catch (InterruptedException byTheProgram) {
        // The JVM goes on waiting too.
      }
    }
  }

  private void requireOpen() {
    if (closed) {
      // Libraries look for these words of the JDK's.
      throw new IllegalStateException("Shutdown in progress");
    }
  }
}
