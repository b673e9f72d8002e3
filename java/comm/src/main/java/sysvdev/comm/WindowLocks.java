package sysvdev.comm;

import sysvdev.engine.MessagingException;
import sysvdev.engine.WindowControl;

/**
 * Takes and releases the locks of a window. A lock is a queue in its target's control. An origin on
 * that host changes the queue itself, and one elsewhere asks the target's service thread. An origin
 * that must wait receives from a rank before it in the queue, so the death of that rank fails the
 * wait, and the deadlock report names it.
 */
final class WindowLocks {
  private static final int[] GRANTED = {};

  private WindowLocks() {}

  static void acquire(WindowParts window, int target, boolean isExclusive) {
    int request = isExclusive ? WindowBatch.LOCK_EXCLUSIVE : WindowBatch.LOCK_SHARED;
    for (int[] awaited; (awaited = ask(window, target, request)).length > 0; ) {
      try {
        window.link.awaitSignal(awaited[0], WindowLink.UNLOCKED + target);
      } catch (MessagingException e) {
        withdraw(window, target, e);
        throw e;
      }
    }
  }

  /** Completes the operations at the target first. */
  static void release(WindowParts window, int target) {
    WindowBatch batch = window.batchIfAny(target);
    try {
      if (batch != null && window.controls[target] != null) {
        batch.flush();
      }
    } finally {
      for (int waiting : ask(window, target, WindowBatch.UNLOCK)) {
        window.link.signal(waiting, WindowLink.UNLOCKED + target, 0);
      }
    }
  }

  /** Releases a lock or a request after a failure, so that those behind it do not wait for ever. */
  static void withdraw(WindowParts window, int target, MessagingException why) {
    try {
      release(window, target);
    } catch (MessagingException e) {
      why.addSuppressed(e);
    }
  }

  private static int[] ask(WindowParts window, int target, int request) {
    WindowControl control = window.controls[target];
    return control != null
        ? ask(control, window.link.rank, request)
        : window.batch(target).call(request);
  }

  /** Returns the rank that the origin must wait for, if any; or after UNLOCK, those that wait. */
  static int[] ask(WindowControl control, int origin, int request) {
    if (request == WindowBatch.UNLOCK) {
      return control.releaseLock(origin);
    }
    int awaited = control.requestLock(origin, request == WindowBatch.LOCK_EXCLUSIVE);
    return awaited == WindowControl.NOBODY ? GRANTED : new int[] {awaited};
  }
}
