package sysvdev.engine;

import java.lang.ref.Reference;
import java.util.Objects;

/**
 * What the ranks of a host share about the window of one of them, the target: the queue of its
 * lock, and the bell and the mailbox of its service thread. Origins are ranks of the window.
 *
 * <p>The bell rings once for each request, which is either in the mailbox or a message.
 */
public final class WindowControl {
  /** The longest request or reply that the mailbox holds. */
  public static final int MAILBOX_BYTES = Protocol.MAILBOX_BYTES;

  /** From {@link #call}: another origin is using the mailbox. */
  public static final int REFUSED = Protocol.MAILBOX_REFUSED;

  /** From {@link #call}: the reply is there. */
  public static final int ANSWERED = Protocol.MAILBOX_ANSWERED;

  /** In place of an origin. */
  public static final int NOBODY = -1;

  private static final int[] NONE = {};

  static {
    NativeLibrary.load();
  }

  final long handle;

  /** These two belong to the service thread. */
  private int heard;

  private long listening = Endpoint.DONE;

  /** Uses {@link #bytes} of a segment that held zeros, at a multiple of that from its start. */
  public WindowControl(Mapping mapping, long offset, int origins, Member member) {
    long made = create(mapping.handle, offset, origins, member.handle());
    Reference.reachabilityFence(mapping);
    handle = made;
    Endpoint.CLEANER.register(this, () -> dispose(made));
  }

  /** Returns the room that one takes, for a window of so many ranks. */
  public static long bytes(int origins) {
    return measure(origins);
  }

  /** Asks for the lock, or asks again. Returns NOBODY if it is granted, or whom to wait for. */
  public int requestLock(int origin, boolean isExclusive) {
    return requestLock(handle, origin, isExclusive);
  }

  /** Gives up the lock or the request for it, and returns the origins that wait for this one. */
  public int[] releaseLock(int origin) {
    return Objects.requireNonNullElse(releaseLock(handle, origin), NONE);
  }

  /** Tells the service thread of a message. */
  public void ring() {
    ring(handle);
  }

  /**
   * Passes a request through the mailbox. Unless the result is REFUSED or ANSWERED, the service
   * thread has been slow, and sends its reply as a message.
   */
  public int call(
      int origin, ExposedMemory request, int requestBytes, ExposedMemory reply, int replyBytes) {
    int outcome = call(
        handle, origin, start(request, requestBytes), requestBytes,
        start(reply, replyBytes), replyBytes);
    Reference.reachabilityFence(request);
    Reference.reachabilityFence(reply);
    return outcome;
  }

  /** Waits for a ring. Copies the mailbox's request and returns its origin, or returns NOBODY. */
  public int awaitRequest(ExposedMemory request) {
    int origin = awaitRequest(handle, heard++, start(request, MAILBOX_BYTES), MAILBOX_BYTES);
    Reference.reachabilityFence(request);
    return origin;
  }

  /** Answers the mailbox's request. Returns false if the reply must be sent as a message. */
  public boolean answer(ExposedMemory reply, int bytes) {
    boolean isTaken = answer(handle, start(reply, bytes), bytes);
    Reference.reachabilityFence(reply);
    return isTaken;
  }

  /** Makes sure that the next empty message with this tag and context rings the bell. */
  public void listen(Endpoint endpoint, int tag, int context) {
    long ticket = listen(handle, endpoint, endpoint.handle, tag, context);
    if (ticket >= 0) {
      listening = ticket;
    }
  }

  /** Withdraws the last {@link #listen}. */
  public void stopListening(Endpoint endpoint) {
    endpoint.cancel(listening);
  }

  private static long start(ExposedMemory memory, int bytes) {
    Objects.checkFromIndexSize(0, bytes, Math.min(memory.size(), MAILBOX_BYTES));
    return memory.address;
  }

  private static native long measure(int origins);

  private static native long create(long mapping, long offset, int origins, long member);

  private static native void dispose(long handle);

  // These are instance methods so that the control stays reachable during the call.

  private native int requestLock(long handle, int origin, boolean isExclusive);

  private native int[] releaseLock(long handle, int origin);

  private native void ring(long handle);

  private native int call(
      long handle, int origin, long request, int requestBytes, long reply, int replyBytes);

  private native int awaitRequest(long handle, int heard, long request, int room);

  private native boolean answer(long handle, long reply, int bytes);

  private native long listen(
      long handle, Endpoint endpoint, long endpointHandle, int tag, int context);
}
