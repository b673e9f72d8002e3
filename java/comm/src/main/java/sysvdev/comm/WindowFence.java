package sysvdev.comm;

import static sysvdev.comm.WindowLink.AT_FENCE;

import java.lang.invoke.VarHandle;
import java.util.Arrays;
import sysvdev.engine.Collective;
import sysvdev.engine.Layout;

/**
 * Runs a window's fences. Where all ranks address each other's memory, a fence is a barrier.
 * Otherwise the ranks hand over their batches and apply what they get, which wakes no thread.
 */
final class WindowFence {
  /** Up to so many ranks, each sends to all. More first tell each other who has anything. */
  private static final int FEW_RANKS = 4;

  private final WindowParts window;
  private final WindowLink link;
  private final WindowServer server;

  /** By rank, whether a batch goes there, and whether one comes from there. */
  private final boolean[] sends;

  private final boolean[] receives;
  private final boolean isFew;

  WindowFence(WindowParts window) {
    this.window = window;
    link = window.link;
    server = window.needsMessages() ? new WindowServer(window, AT_FENCE) : null;
    sends = new boolean[link.size];
    isFew = link.size <= FEW_RANKS;
    Arrays.fill(sends, true);
    sends[link.rank] = false;
    receives = sends.clone();
  }

  void run(String call) {
    if (server != null) {
      exchange(call);
    }
    // No rank may write straight to one that is still applying batches.
    if (window.flavor == WindowParts.Flavor.ALLOCATED) {
      VarHandle.releaseFence();
      Collectives.barrier(link.comm, call);
    }
  }

  private void exchange(String call) {
    try {
      if (!isFew) {
        link.comm.collective(call, this::announce);
      }
      // Each step waits only for earlier steps of the other ranks.
      for (int rank = 0; rank < link.size; rank++) {
        if (sends[rank]) {
          window.batch(rank).start(AT_FENCE);
        }
      }
      for (int rank = 0; rank < link.size; rank++) {
        if (receives[rank]) {
          server.begin(rank);
        }
      }
      for (int step = 1; step < link.size; step++) {
        int rank = (link.rank + step) % link.size;
        if (sends[rank]) {
          window.batch(rank).sendLongPuts(AT_FENCE);
        }
      }
      server.finish();
      for (int rank = 0; rank < link.size; rank++) {
        if (sends[rank]) {
          window.batch(rank).finish(AT_FENCE);
        }
      }
    } finally {
      server.clear();
      for (int rank = 0; rank < link.size; rank++) {
        if (sends[rank] && window.batchIfAny(rank) != null) {
          window.batch(rank).clear();
        }
      }
      window.countFence();
    }
  }

  private Void announce() {
    for (int rank = 0; rank < link.size; rank++) {
      sends[rank] = window.batchIfAny(rank) != null && !window.batch(rank).isEmpty();
    }
    link.comm.team.run(
        Collective.ALLTOALL, 0, null, sends, 0, 1, Layout.UNTYPED, receives, 0, 1, Layout.UNTYPED);
    return null;
  }
}
