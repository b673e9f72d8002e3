package sysvdev.engine;

import static sysvdev.engine.Protocol.INTERRUPTIBLE;
import static sysvdev.engine.Protocol.MAY_NOT_BLOCK;
import static sysvdev.engine.Protocol.MAY_REFUSE;
import static sysvdev.engine.Protocol.PAYLOAD_BYTES;
import static sysvdev.engine.Protocol.RESULT_PAYLOAD_BYTES;
import static sysvdev.engine.Protocol.TICKET_BITS;
import static sysvdev.engine.Protocol.UNFINISHED;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.Buffer;
import java.util.UUID;
import java.util.function.BooleanSupplier;

/**
 * One rank's connection to its job, from Init to Finalize: what both Java fronts are built on. Any
 * number of threads may call at once. Failures throw {@link MessagingException}, whose message the
 * front puts its rank and call before.
 *
 * <p>A <em>buffer</em> is a primitive array of the layout's element ({@code byte[]} for OBJECT and
 * PACKED), a heap or direct NIO buffer of that element or of bytes, or null if the count is 0. An
 * NIO buffer is used from index 0 to its capacity in its own byte order, whatever its position and
 * limit. A <em>matrix</em>, an array of such arrays of any depth, stands for the rows that it has
 * when a transfer starts, end to end. An untyped layout takes any of these as raw bytes, in no byte
 * order. Offsets count the layout's elements. Ranks are those of the whole job; tags and contexts
 * are any 32-bit values.
 *
 * <p>A <em>ticket</em> names a send or receive under way, to the endpoint that started it. A send
 * that nobody waits for is still delivered and holds no memory afterwards.
 *
 * <p>An interrupt ends a wait that is <em>interruptible</em> with {@link WaitInterruptedException}.
 */
public final class Endpoint {
  /** As a source or tag of a receive or probe, matches all. */
  public static final int ANY = Protocol.ANY;

  /** The ticket of a send that was complete when it returned. No ticket is negative. */
  public static final long DONE = Protocol.DONE;

  /** In the mode of a send: it returns a ticket, and is complete only later. */
  public static final int NON_BLOCKING = Protocol.NON_BLOCKING;

  /** In the mode of a send: it is complete only when a receive has matched it. */
  public static final int SYNCHRONOUS = Protocol.SYNCHRONOUS;

  /** What {@link #tryIrecv} gives in place of a ticket. */
  public static final long REFUSED = Protocol.REFUSED;

  /** The longest message that is copied through {@link Staging}. A longer one pins its array. */
  private static final int STAGED_BYTES = 512;

  /** In the ticket of a receive: the engine keeps its payload until it is awaited. */
  private static final long KEPT_TICKET = 1L << TICKET_BITS + 1;

  /** In such a ticket: the payload fits one result of a batch. */
  private static final long TINY_TICKET = 1L << TICKET_BITS;

  static final Cleaner CLEANER = Cleaner.create();

  /** The native endpoint. Closing empties it; it is freed only once no call can be using it. */
  final long handle;

  private final Member member;
  private final Inboxes inboxes;
  private final int rank;
  private final BooleanSupplier isInFinalize;
  private final Staging openersStaging = Staging.get();
  private final ProgressThread progressThread = new ProgressThread(this);
  private int lastContext;

  private Endpoint(Member member, Inboxes inboxes, long handle, BooleanSupplier isInFinalize) {
    this.member = member;
    this.isInFinalize = isInFinalize;
    this.inboxes = inboxes;
    this.handle = handle;
    rank = member.rank();
  }

  /**
   * Creates this rank's inbox, meets the other ranks and attaches theirs.
   *
   * @param member the rank's part in the job, which serves one endpoint
   * @param isInFinalize null, unless the front's Finalize sends ordinary messages before it calls
   *     {@link #close}; then it tells whether the calling thread is doing that
   * @return the open endpoint
   */
  public static Endpoint open(Member member, BooleanSupplier isInFinalize) {
    Endpoint endpoint = openUnrecorded(member, isInFinalize);
    Recorder.start(member, endpoint, endpoint.inboxes);
    return endpoint;
  }

  static Endpoint openUnrecorded(Member member, BooleanSupplier isInFinalize) {
    NativeLibrary.load();
    Inboxes inboxes = new Inboxes();
    Endpoint endpoint;
    try {
      long bufferCap = Settings.bufferCap();
      long eagerLimit = Settings.eagerLimit();
      if (Staging.get() == null) {
        VirtualCalls.onPlatformThread(() -> inboxes.connect(member));
      } else {
        inboxes.connect(member);
      }
      long handle = create(member.handle(), inboxes.addresses(), bufferCap, eagerLimit);
      endpoint = new Endpoint(member, inboxes, handle, isInFinalize);
    } catch (RuntimeException e) {
      member.abandon(String.valueOf(e.getMessage()));
      inboxes.close();
      throw e;
    }
    CLEANER.register(endpoint, new Disposal(endpoint.handle));
    endpoint.progressThread.start();
    return endpoint;
  }

  /**
   * Sends what is still buffered, waits until every rank has called this or died, reports messages
   * that were never received, and frees the segments. It is closed afterwards even if this throws.
   */
  public void close() {
    long entered = Recorder.enter();
    try {
      closeUnrecorded();
    } finally {
      Recorder.leave(rank, entered);
    }
    Recorder.finish(member);
  }

  void closeUnrecorded() {
    try {
      if (staging() == null) {
        VirtualCalls.onPlatformThread(() -> close(handle));
      } else {
        close(handle);
      }
      progressThread.awaitEnd();
    } finally {
      inboxes.close();
    }
  }

  /**
   * Tells the caller's place.
   *
   * @return its rank in the job
   */
  public int rank() {
    return rank;
  }

  /**
   * Counts the ranks.
   *
   * @return the size of the job
   */
  public int size() {
    return inboxes.size();
  }

  /**
   * Identifies a rank.
   *
   * @param peer a rank
   * @return its UUID, the same in every process
   */
  public UUID id(int peer) {
    return inboxes.id(peer);
  }

  /**
   * Tells whether a rank shares memory with the caller.
   *
   * @param peer a rank
   * @return true if it is on this host
   */
  public boolean isOnThisHost(int peer) {
    return inboxes.isOnThisHost(peer);
  }

  /**
   * Looks a rank up.
   *
   * @param id a UUID
   * @return its rank, or -1
   */
  public int rankOf(UUID id) {
    return inboxes.rankOf(id);
  }

  /**
   * Picks a context for this rank to receive on.
   *
   * @return 1 at the first call, then one that has not been given before
   */
  public synchronized int newContext() {
    return ++lastContext;
  }

  /**
   * Sends a message. It returns once that has left this process, or if it is {@link #NON_BLOCKING}
   * once it has taken its copy, for which it waits only at the buffer cap.
   *
   * @param buffer the buffer
   * @param offset the origin of the first item
   * @param count the number of items
   * @param layout the layout of an item
   * @param destination the receiver
   * @param tag the tag
   * @param context the context on which the receiver expects it
   * @param immediate a word for the receiver's {@link Envelope}
   * @param mode 0, or any of {@link #NON_BLOCKING} and {@link #SYNCHRONOUS}
   * @return the ticket of a send that is non-blocking
   */
  public long send(
      Object buffer, int offset, int count, Layout layout,
      int destination, int tag, int context, long immediate, int mode) {
    Staging staging = staging();
    int flags = mode & (NON_BLOCKING | SYNCHRONOUS);
    long bytes = count * layout.itemBytes;
    int form = layout.code | flags;
    if (staging != null && bytes <= STAGED_BYTES && layout.isInRow(buffer, offset, count)) {
      staging.load(0, buffer, offset, (int) bytes >> layout.shift, layout.shift);
      return sendStaged(handle, staging.address, bytes, form, destination, tag, context, immediate);
    }
    if (staging != null && layout.isInArray(buffer, offset, count)) {
      long start = (long) offset << layout.shift;
      return send(handle, buffer, start, bytes, form, 0, destination, tag, context, immediate);
    }
    return sendAny(buffer, offset, count, layout, destination, tag, context, immediate, flags);
  }

  private long sendAny(
      Object buffer, int offset, int count, Layout layout,
      int destination, int tag, int context, long immediate, int mode) {
    long bytes = Buffers.bytes(count, layout);
    Object from = Buffers.resolve(buffer, offset, count, layout);
    int form = Buffers.check(from, offset, count, layout, false) | mode;
    long ticket =
        send(
            staging() == null ? handle | MAY_NOT_BLOCK : handle,
            Buffers.base(from), Buffers.start(from, offset, layout), bytes, form, layout.plan(),
            destination, tag, context, immediate);
    Reference.reachabilityFence(layout);
    if (ticket >= UNFINISHED) {
      ticket -= UNFINISHED;
      VirtualCalls.finishSend(this, ticket, form);
    }
    return ticket;
  }

  /**
   * Receives a message. Check {@link Envelope#delivered} afterwards.
   *
   * @param buffer the buffer
   * @param offset the origin of the first item
   * @param count the most items to take
   * @param layout the layout of an item
   * @param source the sender, or {@link #ANY}
   * @param tag the tag, or {@link #ANY}
   * @param context the context
   * @param interruptible whether an interrupt cancels the receive, unless a message has matched
   * @return the thread's envelope
   */
  public Envelope recv(
      Object buffer, int offset, int count, Layout layout, int source, int tag, int context,
      boolean interruptible) {
    long bytes = count * layout.itemBytes;
    int flags = interruptible ? INTERRUPTIBLE : 0;
    Staging staging = staging();
    if (staging == null) {
      return VirtualCalls.recv(this, flags, buffer, offset, count, layout, source, tag, context);
    }
    Envelope envelope = staging.envelope;
    if (bytes <= STAGED_BYTES && layout.isInRow(buffer, offset, count)) {
      byte[] held =
          receiveStaged(handle | flags, staging.address, bytes, layout.code, source, tag, context);
      return envelope.read(staging, 0, held).deliver(staging, 0, buffer, offset, layout);
    }
    Object to = Buffers.resolve(buffer, offset, count, layout);
    int form = Buffers.check(to, offset, count, layout, true);
    byte[] held =
        receive(
            handle | flags, staging.address, Buffers.base(to),
            Buffers.start(to, offset, layout), bytes, form, layout.plan(),
            source, tag, context);
    Reference.reachabilityFence(layout);
    return envelope.read(staging, 0, held);
  }

  /**
   * Starts a receive that the caller is sure to {@link #await} or {@link #free}. The buffer is
   * written at any time until then.
   *
   * @param buffer the buffer
   * @param offset the origin of the first item
   * @param count the most items to take
   * @param layout the layout of an item
   * @param source the sender, or {@link #ANY}
   * @param tag the tag, or {@link #ANY}
   * @param context the context
   * @return its ticket
   */
  public long irecv(
      Object buffer, int offset, int count, Layout layout, int source, int tag, int context) {
    return startRecv(0, buffer, offset, count, layout, source, tag, context);
  }

  /**
   * Does what {@link #irecv} does for a receive that the program may forget, unless too many such
   * take native memory already. Then use {@link #irecvInto}.
   *
   * @param buffer the buffer
   * @param offset the origin of the first item
   * @param count the most items to take
   * @param layout the layout of an item
   * @param source the sender, or {@link #ANY}
   * @param tag the tag, or {@link #ANY}
   * @param context the context
   * @return its ticket, or {@link #REFUSED}
   */
  public long tryIrecv(
      Object buffer, int offset, int count, Layout layout, int source, int tag, int context) {
    return startRecv(MAY_REFUSE, buffer, offset, count, layout, source, tag, context);
  }

  private long startRecv(
      int mode, Object buffer, int offset, int count, Layout layout,
      int source, int tag, int context) {
    long bytes = count * layout.itemBytes;
    // An Arena must stay open meanwhile, and other callers await an NIO buffer without naming it.
    if (bytes <= PAYLOAD_BYTES
        && (layout.isInArray(buffer, offset, count)
            || mode == MAY_REFUSE && Buffers.isInNioBuffer(buffer, offset, count, layout)
                && !NioBuffers.isInArena((Buffer) buffer))) {
      // REFUSED has all bits set already.
      long ticket = postStaged(handle, bytes, layout.code | mode, source, tag, context);
      return ticket | KEPT_TICKET | (bytes <= RESULT_PAYLOAD_BYTES ? TINY_TICKET : 0);
    }
    return post(mode, null, buffer, offset, count, layout, source, tag, context);
  }

  /**
   * Starts a receive that leaves nothing in native memory once its message has come. It is slower
   * than the others. When {@link #await} tells that it has ended before, its result is there.
   *
   * @param result a new envelope, which counts as cancelled until it is filled in
   * @param buffer the buffer
   * @param offset the origin of the first item
   * @param count the most items to take
   * @param layout the layout of an item
   * @param source the sender, or {@link #ANY}
   * @param tag the tag, or {@link #ANY}
   * @param context the context
   * @return its ticket
   */
  public long irecvInto(
      Envelope result, Object buffer, int offset, int count, Layout layout,
      int source, int tag, int context) {
    return post(0, result, buffer, offset, count, layout, source, tag, context);
  }

  private long post(
      int mode, Envelope result, Object buffer, int offset, int count, Layout layout,
      int source, int tag, int context) {
    Object to = Buffers.resolve(buffer, offset, count, layout);
    int form = Buffers.check(to, offset, count, layout, true) | mode;
    long ticket =
        post(
            handle, Buffers.base(to), Buffers.start(to, offset, layout),
            Buffers.bytes(count, layout), form, layout.plan(), source, tag, context, result);
    Reference.reachabilityFence(layout);
    return ticket;
  }

  /** Tells whether a request is a receive that suits a {@link RecvBatch}. */
  static boolean isTiny(long ticket) {
    return ticket >= (KEPT_TICKET | TINY_TICKET);
  }

  /**
   * Looks for a message without receiving it.
   *
   * @param source the sender, or {@link #ANY}
   * @param tag the tag, or {@link #ANY}
   * @param context the context
   * @param block whether to wait for one, which is interruptible
   * @return the thread's envelope, or null if there is no such message
   */
  public Envelope probe(int source, int tag, int context, boolean block) {
    Staging staging = staging();
    if (staging == null) {
      return VirtualCalls.probe(this, source, tag, context, block);
    }
    int found = probe(handle, staging.address, source, tag, context, block);
    return found == 0 ? null : staging.envelope.read(staging, 0, null);
  }

  /**
   * Moves the message that a probe would find to another context. Its sender can no longer cancel
   * it. This never blocks.
   *
   * @param source the sender, or {@link #ANY}
   * @param tag the tag, or {@link #ANY}
   * @param context where the message is
   * @param newContext where receives will find it
   * @return its sender, or -1 if there is no such message
   */
  public int claim(int source, int tag, int context, int newContext) {
    return claim(handle, source, tag, context, newContext);
  }

  /**
   * Waits for a send, or for an {@link #irecv} into an NIO buffer, and ends it.
   *
   * @param ticket its ticket, which must not be {@link #DONE}
   * @param interruptible whether an interrupt ends the wait, and leaves the request as it is
   * @return the thread's envelope, which for a send tells only whether it was cancelled
   */
  public Envelope await(long ticket, boolean interruptible) {
    return await(ticket, null, 0, 0, null, interruptible);
  }

  /**
   * Waits for a receive and ends it.
   *
   * @param ticket the receive's ticket
   * @param buffer its buffer
   * @param offset its offset
   * @param count its count
   * @param layout its layout
   * @param interruptible whether an interrupt ends the wait, and leaves the request as it is
   * @return the thread's envelope
   */
  public Envelope await(
      long ticket, Object buffer, int offset, int count, Layout layout, boolean interruptible) {
    int flags = interruptible ? INTERRUPTIBLE : 0;
    Staging staging = staging();
    if (staging == null) {
      return VirtualCalls.await(this, flags, ticket, buffer, offset, layout);
    }
    long bytes = ticket >= KEPT_TICKET ? count * layout.itemBytes : 0;
    if (bytes <= STAGED_BYTES || !layout.isInArray(buffer, offset, count)) {
      return await(handle | flags, staging, staging.envelope, ticket, buffer, offset, layout);
    }
    long start = (long) offset << layout.shift;
    byte[] held =
        awaitInto(handle | flags, staging.address, ticket, buffer, start, bytes, layout.code);
    return staging.envelope.read(staging, 0, held);
  }

  Envelope await(
      long call, Staging staging, Envelope envelope,
      long ticket, Object buffer, int offset, Layout layout) {
    envelope.read(staging, 0, await(call, staging.address, ticket));
    return ticket >= KEPT_TICKET ? envelope.deliver(staging, 0, buffer, offset, layout) : envelope;
  }

  /**
   * Advances all requests without blocking.
   *
   * @param ticket the request to ask about
   * @return true if {@link #await} would return at once or has returned
   */
  public boolean test(long ticket) {
    return ticket == DONE || test(handle, 0, ticket) != Protocol.PENDING;
  }

  /**
   * Does what {@link #test} does, and saves a short receive the call of {@link #await}.
   *
   * @param ticket the request, which must not be {@link #DONE}
   * @param buffer its buffer, if it is a receive
   * @param offset its offset
   * @param layout its layout
   * @return null if it is pending, {@link Envelope#UNREAD} if it is yet to be awaited, or else the
   *     thread's envelope, which tells that it was delivered
   */
  public Envelope poll(long ticket, Object buffer, int offset, Layout layout) {
    Staging staging = ticket >= KEPT_TICKET ? staging() : null;
    int found = test(handle, staging == null ? 0 : staging.address, ticket);
    if (found != Protocol.ENDED) {
      return found == Protocol.PENDING ? null : Envelope.UNREAD;
    }
    return staging.envelope.read(staging, 0, null).deliver(staging, 0, buffer, offset, layout);
  }

  /**
   * Cancels a receive or a synchronous send that has not been matched, or any send that has not
   * left. Whether it did so to a send, {@link #await} tells, without waiting for the receiver's
   * program.
   *
   * @param ticket the request
   * @return whether this has ended a receive, of which nothing is then left
   */
  public boolean cancel(long ticket) {
    return ticket != DONE && cancel(handle, ticket);
  }

  /**
   * Lets a request run on with nobody to wait for it. It holds no memory once it is complete.
   *
   * @param ticket the request
   * @param buffer its buffer, if it is a receive
   * @param offset its offset
   * @param count its count
   * @param layout its layout
   */
  public void free(long ticket, Object buffer, int offset, int count, Layout layout) {
    if (ticket >= KEPT_TICKET) {
      int form = Buffers.check(buffer, offset, count, layout, true);
      free(
          handle, ticket, Buffers.base(buffer), Buffers.start(buffer, offset, layout),
          Buffers.bytes(count, layout), form);
    } else if (ticket != DONE) {
      free(handle, ticket, null, 0, 0, 0);
    }
  }

  /** The calling thread's staging, or null if it is virtual. The opener's needs no look-up. */
  Staging staging() {
    Staging first = openersStaging;
    return first != null && first.owner == Thread.currentThread() ? first : Staging.get();
  }

  /** Describes a thread that has been blocked for a while, for the native library. */
  String describeCall() {
    String[] lines = new String[Protocol.SITE_IN_FINALIZE + 1];
    CallSite.describe(lines);
    lines[Protocol.SITE_OTHER_THREADS] = String.valueOf(member.hasOtherThreads());
    lines[Protocol.SITE_IN_FINALIZE] =
        String.valueOf(isInFinalize != null && isInFinalize.getAsBoolean());
    return String.join("\n", lines);
  }

  /** Moves messages while the program's own threads are busy elsewhere. */
  private static final class ProgressThread extends Thread {
    private final Endpoint endpoint;

    ProgressThread(Endpoint endpoint) {
      super(null, null, "sysvdev-progress", 0, false);
      this.endpoint = endpoint;
      setDaemon(true);
    }

    @Override
    public void run() {
      endpoint.progress(endpoint.handle);
    }

    /** It keeps the inbox attached while it sleeps. Only a debugger can delay it for long. */
    void awaitEnd() {
      try {
        join(1000);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private static final class Disposal implements Runnable {
    private final long handle;

    Disposal(long handle) {
      this.handle = handle;
    }

    @Override
    public void run() {
      dispose(handle);
    }
  }

  private static native long create(long member, long[] inboxes, long bufferCap, long eagerLimit);

  private static native void dispose(long handle);

  // These are instance methods so that the endpoint stays reachable during the call.

  private native void progress(long handle);

  private native void close(long handle);

  private native long send(
      long handle, Object base, long start, long bytes, int form, long plan,
      int destination, int tag, int context, long immediate);

  private native long sendStaged(
      long handle, long staging, long bytes, int form,
      int destination, int tag, int context, long immediate);

  private native byte[] receiveStaged(
      long handle, long staging, long bytes, int form, int source, int tag, int context);

  private native long postStaged(
      long handle, long bytes, int form, int source, int tag, int context);

  private native byte[] receive(
      long handle, long staging, Object base, long start, long bytes, int form, long plan,
      int source, int tag, int context);

  private native long post(
      long handle, Object base, long start, long bytes, int form, long plan,
      int source, int tag, int context, Envelope result);

  native boolean finishSend(long handle, long ticket, int form);

  native int probe(long handle, long staging, int source, int tag, int context, boolean block);

  private native int claim(long handle, int source, int tag, int context, int newContext);

  private native byte[] await(long handle, long staging, long ticket);

  private native byte[] awaitInto(
      long handle, long staging, long ticket, Object array, long start, long bytes, int form);

  native int awaitBatch(long handle, long staging, int count);

  private native int test(long handle, long staging, long ticket);

  native int select(long handle, long[] tickets, int count, int least, int most, long nanos);

  private native boolean cancel(long handle, long ticket);

  private native void free(long handle, long ticket, Object base, long start, long bytes, int form);

  native void stopWaiting(long handle);
}
