package sysvdev.comm;

import java.lang.invoke.VarHandle;
import java.util.Arrays;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;

/**
 * The calls that synchronise a {@link Window}, and the rules of when a rank may access a target.
 * Ranks are those of the window, and groups are ranks of the job. Threads may lock and flush
 * different targets at once.
 */
public final class WindowEpochs {
  // Why this rank may access a target, besides a fence.

  private static final byte CLOSED = 0;

  /** It has started an epoch, and has yet to hear that the target has posted. */
  private static final byte STARTED = 1;

  private static final byte POSTED = 2;
  private static final byte LOCKED = 3;

  /** The program has promised that no lock conflicts, so none is taken. */
  private static final byte TRUSTED = 4;

  private final WindowParts window;
  private final WindowLink link;
  private final WindowFence fence;
  private final byte[] states;
  private boolean isFenced;
  private boolean isAllLocked;

  /** The targets since start, and the origins that have not completed since post; or null. */
  private int[] targets;

  private int[] origins;

  /** Made at first use. */
  private WindowServer server;

  WindowEpochs(WindowParts window) {
    this.window = window;
    link = window.link;
    fence = new WindowFence(window);
    states = new byte[link.size];
  }

  /** Throws unless an epoch is open for a target, and waits until the target has opened it too. */
  void admit(int target) {
    if (states[target] == STARTED) {
      awaitPost(target);
    } else if (states[target] == CLOSED && !isFenced) {
      throw misplaced(
          "no epoch is open for rank " + target + "; call fence, start, lock or lockAll first");
    }
  }

  private synchronized void awaitPost(int target) {
    if (states[target] == STARTED) {
      link.awaitSignal(target, WindowLink.POSTED);
      states[target] = POSTED;
    }
  }

  /** Throws if this rank is in an epoch other than a fence's. */
  void checkIdle() {
    checkNoAccess();
    if (origins != null) {
      throw misplaced("the epoch of post is still open; call waitFor first");
    }
  }

  private void checkNoAccess() {
    checkNotStarted();
    for (int rank = 0; rank < states.length; rank++) {
      if (states[rank] >= LOCKED) {
        throw stillLocked(rank);
      }
    }
  }

  private void checkNotStarted() {
    if (targets != null) {
      throw misplaced("the epoch of start is still open; call complete first");
    }
  }

  private MessagingException stillLocked(int rank) {
    return misplaced(
        "rank " + rank + " is locked already; call " + (isAllLocked ? "unlockAll" : "unlock")
            + " first");
  }

  private static MessagingException misplaced(String text) {
    return new MessagingException(ErrorClass.RMA_SYNC, text);
  }

  /** Completes all ranks' operations. Unless it is the last, it opens an epoch for all targets. */
  public void fence(String call, boolean isLast) {
    checkIdle();
    fence.run(call);
    isFenced = !isLast;
    window.report();
  }

  /** Lets a group access this rank. */
  public void post(int[] group) {
    if (origins != null) {
      throw misplaced("the epoch of an earlier post is still open; call waitFor first");
    }
    origins = ranksOf(group);
    for (int origin : origins) {
      link.signal(origin, WindowLink.POSTED, 0);
    }
  }

  /** Opens an epoch for a group. The first access to each member waits for its post. */
  public void start(int[] group) {
    checkNoAccess();
    targets = ranksOf(group);
    for (int target : targets) {
      states[target] = STARTED;
    }
  }

  private int[] ranksOf(int[] group) {
    int[] ranks = new int[group.length];
    for (int i = 0; i < ranks.length; i++) {
      ranks[i] = link.comm.team.rankOf(group[i]);
      if (ranks[i] < 0) {
        throw new MessagingException(
            ErrorClass.GROUP,
            "member " + i + " of the group has no part in the window; pass a subset of its group");
      }
    }
    return ranks;
  }

  /** Ends the epoch of {@link #start}. It needs the targets' posts, but not their waits. */
  public void complete() {
    if (targets == null) {
      throw misplaced("no epoch of start is open; call start first");
    }
    int[] ending = targets;
    targets = null;
    try {
      for (int target : ending) {
        awaitPost(target);
        if (window.batchIfAny(target) != null) {
          window.batch(target).complete();
        } else {
          link.signal(target, WindowLink.AT_WAIT + WindowLink.HEAD, 0);
        }
      }
    } finally {
      for (int target : ending) {
        states[target] = CLOSED;
      }
    }
    window.report();
  }

  /** Ends the epoch of {@link #post} once all its origins have completed, and says if it has. */
  public boolean endExposure(boolean waits) {
    if (origins == null) {
      throw misplaced("no epoch of post is open; call post first");
    }
    if (server == null) {
      server = new WindowServer(window, WindowLink.AT_WAIT);
    }
    int[] asked = origins;
    int left = 0;
    origins = null;
    for (int origin : asked) {
      if (waits || link.hasArrived(origin, WindowLink.AT_WAIT + WindowLink.HEAD)) {
        server.begin(origin);
      } else {
        asked[left++] = origin;
      }
    }
    origins = left == 0 ? null : Arrays.copyOf(asked, left);
    return left == 0;
  }

  /** Returns once it holds a target's lock, or at once if the program vouches for it. */
  public void lock(int target, boolean isExclusive, boolean isTrusted) {
    if (target == Channel.PROC_NULL) {
      return;
    }
    link.comm.checkRank("target", target);
    checkNotStarted();
    if (states[target] != CLOSED) {
      throw stillLocked(target);
    }
    if (!isTrusted) {
      WindowLocks.acquire(window, target, isExclusive);
    }
    states[target] = isTrusted ? TRUSTED : LOCKED;
  }

  /** Takes a shared lock of every rank. */
  public void lockAll(boolean isTrusted) {
    checkNoAccess();
    try {
      for (int target = 0; target < states.length; target++) {
        lock(target, false, isTrusted);
      }
    } catch (MessagingException e) {
      for (int target = 0; states[target] != CLOSED; target++) {
        states[target] = CLOSED;
        WindowLocks.withdraw(window, target, e);
      }
      throw e;
    }
    isAllLocked = true;
  }

  /** Completes the operations at a target, and releases its lock. */
  public void unlock(int target) {
    if (isLocked(target)) {
      if (isAllLocked) {
        throw misplaced("rank " + target + " was locked by lockAll; call unlockAll");
      }
      release(target);
      window.report();
    }
  }

  /** Ends the epoch of {@link #lockAll}. One lost target keeps no other locked. */
  public void unlockAll() {
    if (!isAllLocked) {
      throw misplaced("no epoch of lockAll is open; call lockAll first");
    }
    isAllLocked = false;
    for (int target = 0; target < states.length; target++) {
      try {
        release(target);
      } catch (MessagingException e) {
        window.reportLater(e);
      }
    }
    window.report();
  }

  private void release(int target) {
    boolean isTrusted = states[target] == TRUSTED;
    states[target] = CLOSED;
    if (isTrusted) {
      finishAt(target, false);
      VarHandle.fullFence();
    } else {
      WindowLocks.release(window, target);
    }
  }

  /** Throws unless the target is locked or is PROC_NULL, and returns false for the latter. */
  private boolean isLocked(int target) {
    if (target == Channel.PROC_NULL) {
      return false;
    }
    if (states[link.comm.checkRank("target", target)] < LOCKED) {
      throw misplaced("rank " + target + " is not locked; call lock or lockAll first");
    }
    return true;
  }

  /** Completes the operations at a locked target, or if it is local only frees their buffers. */
  public void flush(int target, boolean isLocal) {
    if (isLocked(target)) {
      finishAt(target, isLocal);
      VarHandle.fullFence();
      window.report();
    }
  }

  /** Flushes every locked target. */
  public void flushAll(boolean isLocal) {
    boolean isAnyLocked = false;
    for (int target = 0; target < states.length; target++) {
      if (states[target] >= LOCKED) {
        isAnyLocked = true;
        finishAt(target, isLocal);
      }
    }
    if (!isAnyLocked) {
      throw misplaced("no rank is locked; call lock or lockAll first");
    }
    VarHandle.fullFence();
    window.report();
  }

  /** Frees the buffers of the operations at a target, for a call that returns a request. */
  public void finishRequest(int target) {
    if (target != Channel.PROC_NULL) {
      finishAt(target, true);
      window.report();
    }
  }

  void finishAt(int target, boolean isLocal) {
    WindowBatch batch = window.batchIfAny(target);
    if (batch != null && (!isLocal || batch.holdsBuffers())) {
      batch.flush();
    }
  }
}
