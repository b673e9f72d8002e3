package sysvdev.engine;

import static sysvdev.engine.Protocol.BLOCKED;
import static sysvdev.engine.Protocol.FOREVER;
import static sysvdev.engine.Protocol.MAY_NOT_BLOCK;
import static sysvdev.engine.Protocol.RESUMED;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.LongFunction;

/**
 * The blocking calls of a virtual thread, which must not block in native code. Where a call would,
 * it returns; the thread then parks in Java, and repeats the call when the engine has woken it.
 */
final class VirtualCalls {
  private VirtualCalls() {}

  /** Finishes a send whose first attempt would have blocked. */
  static void finishSend(Endpoint endpoint, long ticket, int form) {
    repeat(endpoint, 0, true, call -> endpoint.finishSend(call, ticket, form) ? endpoint : null);
  }

  static Envelope recv(
      Endpoint endpoint, int flags,
      Object buffer, int offset, int count, Layout layout, int source, int tag, int context) {
    long ticket = endpoint.irecv(buffer, offset, count, layout, source, tag, context);
    try {
      return await(endpoint, flags, ticket, buffer, offset, layout);
    } catch (WaitInterruptedException e) {
      if (endpoint.cancel(ticket)) {
        throw e;
      }
      return await(endpoint, 0, ticket, buffer, offset, layout);
    }
  }

  static Envelope await(
      Endpoint endpoint, int flags, long ticket, Object buffer, int offset, Layout layout) {
    return repeat(endpoint, flags, false, call -> staged(staging -> {
      Envelope envelope =
          endpoint.await(call, staging, new Envelope(), ticket, buffer, offset, layout);
      return envelope.wouldBlock() ? null : envelope;
    }));
  }

  static Envelope probe(Endpoint endpoint, int source, int tag, int context, boolean block) {
    Envelope envelope = new Envelope();
    int found = repeat(endpoint, 0, false, call -> staged(staging -> {
      int count = endpoint.probe(call, staging.address, source, tag, context, block);
      envelope.read(staging, 0, null);
      return count == BLOCKED ? null : count;
    }));
    return found == 0 ? null : envelope;
  }

  static int select(Endpoint endpoint, long[] tickets, int count, int least, int most, long nanos) {
    long start = System.nanoTime();
    boolean hasParked = false;
    try {
      for (long left = nanos; ; hasParked = true) {
        long call = call(endpoint, 0, hasParked);
        int found = endpoint.select(call, tickets, count, least, most, left);
        if (found != BLOCKED) {
          return found;
        }
        Upcalls.park(left);
        left = nanos == FOREVER ? nanos : Math.max(0, nanos - (System.nanoTime() - start));
      }
    } finally {
      stopWaiting(endpoint, hasParked);
    }
  }

  /** Resumes a collective until it ends. Its task holds native memory until then. */
  static void finishTask(Endpoint endpoint, long started) {
    long task = started;
    try {
      while (task != 0) {
        Upcalls.park(FOREVER);
        long used = task;
        task = 0;
        task = resume(used, false);
      }
    } finally {
      if (task != 0) {
        resume(task, true);
      }
      stopWaiting(endpoint, true);
    }
  }

  /**
   * Runs a call that cannot be repeated. On its carrier it would keep out other virtual threads,
   * such as those of the ranks in this JVM that it waits for.
   */
  static void onPlatformThread(Runnable call) {
    try {
      CompletableFuture.runAsync(call, task -> new Thread(task, "sysvdev-call").start()).join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw (RuntimeException) e.getCause();
    }
  }

  /** An attempt takes the endpoint's handle with its flags, and gives null if it would block. */
  private static <T> T repeat(
      Endpoint endpoint, int flags, boolean parksFirst, LongFunction<T> attempt) {
    boolean hasParked = false;
    try {
      T result = parksFirst ? null : attempt.apply(call(endpoint, flags, false));
      while (result == null) {
        hasParked = true;
        Upcalls.park(FOREVER);
        result = attempt.apply(call(endpoint, flags, true));
      }
      return result;
    } finally {
      stopWaiting(endpoint, hasParked);
    }
  }

  private static long call(Endpoint endpoint, int flags, boolean isResumed) {
    return endpoint.handle | MAY_NOT_BLOCK | flags | (isResumed ? RESUMED : 0);
  }

  private static void stopWaiting(Endpoint endpoint, boolean hasParked) {
    if (hasParked) {
      endpoint.stopWaiting(endpoint.handle);
    }
  }

  private static <T> T staged(Function<Staging, T> body) {
    Staging staging = Staging.borrow();
    try {
      return body.apply(staging);
    } finally {
      staging.giveBack();
    }
  }

  private static native long resume(long task, boolean abandon);
}
