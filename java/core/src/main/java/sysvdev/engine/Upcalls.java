package sysvdev.engine;

import static sysvdev.engine.Protocol.FOREVER;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** All that the engine asks of Java in the middle of a call. */
final class Upcalls {
  /** How often a wait that no interrupt ends looks again, while its thread's flag is set. */
  private static final long INTERRUPTED_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  private Upcalls() {}

  /** Parks for some nanoseconds, or with {@link Protocol#FOREVER} until a wake. */
  static void park(long nanos) {
    if (Thread.interrupted()) {
      // The flag would end each park at once, and so would the permit that setting it has left.
      LockSupport.parkNanos(1);
      LockSupport.parkNanos(Math.min(nanos, INTERRUPTED_NANOS));
      Thread.currentThread().interrupt();
    } else if (nanos == FOREVER) {
      LockSupport.park(Upcalls.class);
    } else {
      LockSupport.parkNanos(Upcalls.class, nanos);
    }
    Recorder.resume();
  }

  private static void unpark(Thread thread) {
    LockSupport.unpark(thread);
  }

  private static Thread currentThread() {
    return Thread.currentThread();
  }

  @SuppressWarnings("deprecation") // Its successor is not in Java 17.
  private static long threadId() {
    return Thread.currentThread().getId();
  }

  private static boolean isInterrupted() {
    return Thread.currentThread().isInterrupted();
  }

  private static String describeCall(Object endpoint) {
    return ((Endpoint) endpoint).describeCall();
  }

  private static void complete(
      Object result, long summary, long bytes, long immediate, byte[] payload) {
    ((Envelope) result).fill(summary, bytes, immediate, payload);
  }

  private static void apply(Object operands, int count) {
    ((Operands) operands).combine(count);
  }

  private static void copyRows(Object rows, long table, int entries, boolean isWritten) {
    ((Rows) rows).copy(table, entries, isWritten);
  }

  private static boolean areAlike(Object rows, Object others) {
    return ((Rows) rows).isLike((Rows) others);
  }

  private static byte[] combine(Object combiner, byte[] earlier, byte[] later) {
    return ((Team.Combiner) combiner).apply(earlier, later);
  }

  private static void finishCombining(Object combiner, byte[] result) {
    ((Team.Combiner) combiner).result = result;
  }
}
