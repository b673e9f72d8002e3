package sysvdev;

import java.lang.ref.Cleaner;
import java.util.Objects;
import java.util.UUID;

/**
 * One rank's connection to its job, from Init to Finalize: what both Java fronts are built on. Any
 * number of threads may call at once. Failures throw {@link MessagingException}, whose message the
 * front puts its rank and call before.
 *
 * <p>A <em>buffer</em> is a primitive array of the layout's element ({@code byte[]} for OBJECT and
 * PACKED), a heap or direct {@code ByteBuffer}, or null if the count is 0. A {@code ByteBuffer} is
 * used from index 0 to its capacity in its own byte order, whatever its position and limit. Offsets
 * count elements. Ranks are those of the whole job; tags and contexts are any 32-bit values.
 *
 * <p>A <em>ticket</em> names a send or receive under way, to the endpoint that started it. A send
 * that nobody waits for is still delivered and holds no memory afterwards.
 */
public final class Endpoint {
  /** As a source or tag of a receive or probe, matches all. */
  public static final int ANY = -2;

  /** The ticket of a send that was complete when it returned. No ticket is negative. */
  public static final long DONE = 0;

  /**
   * Up to here, a send or a blocking receive goes by {@link Mailbox}. They pin their array once,
   * mostly while the message travels. Other calls pay more for a pin, and mail all that fits.
   */
  private static final int MAILED_BYTES = 512;

  private static final int SYNCHRONOUS = 1 << 8;
  private static final int NON_BLOCKING = 1 << 9;

  /** Bits that the native library leaves free in the ticket of a receive. */
  private static final long KEPT_TICKET = 1L << 62;

  private static final long TINY_TICKET = 1L << 61;

  private static final Cleaner CLEANER = Cleaner.create();

  /** The native endpoint. Closing empties it; it is freed only once no call can be using it. */
  final long handle;

  private final Member member;
  private final Inboxes inboxes;
  private final int rank;
  private final Mailbox openersMailbox = Mailbox.get();
  private final Attendant attendant = new Attendant(this);
  private int lastContext;

  private Endpoint(Member member, Inboxes inboxes, long handle) {
    this.member = member;
    this.inboxes = inboxes;
    this.handle = handle;
    rank = member.rank();
  }

  /**
   * Creates this rank's inbox, meets the other ranks and attaches theirs.
   *
   * @param member the rank's seat in the job, which serves one endpoint
   * @return the open endpoint
   */
  public static Endpoint open(Member member) {
    NativeLibrary.load();
    Inboxes inboxes = new Inboxes();
    Endpoint endpoint;
    try {
      long bufferCap = Settings.bufferCap();
      long eagerLimit = Settings.eagerLimit();
      inboxes.connect(member);
      long handle = create(member.handle(), inboxes.addresses(), bufferCap, eagerLimit);
      endpoint = new Endpoint(member, inboxes, handle);
    } catch (RuntimeException e) {
      member.abandon(String.valueOf(e.getMessage()));
      inboxes.close();
      throw e;
    }
    CLEANER.register(endpoint, new Disposal(endpoint.handle));
    endpoint.attendant.start();
    return endpoint;
  }

  /**
   * Sends what is still buffered, waits until every rank has called this or died, mentions messages
   * that were never received, and frees the segments. It is closed afterwards even if this throws.
   */
  public void close() {
    try {
      finish(handle);
      attendant.awaitEnd();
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
   * Sends a message, and returns once it has left this process.
   *
   * @param buffer the buffer
   * @param offset the origin of the first item
   * @param count the number of items
   * @param layout the layout of an item
   * @param destination the receiver
   * @param tag the tag
   * @param context the context on which the receiver expects it
   * @param note a word for the receiver's {@link Envelope}
   * @param synchronous whether to wait until a receive has matched it
   */
  public void send(
      Object buffer, int offset, int count, Layout layout,
      int destination, int tag, int context, long note, boolean synchronous) {
    int mode = synchronous ? SYNCHRONOUS : 0;
    dispatch(buffer, offset, count, layout, destination, tag, context, note, mode);
  }

  /**
   * Starts a send. It has taken its copy when it returns, and waits only at the buffer cap.
   *
   * @param buffer the buffer
   * @param offset the origin of the first item
   * @param count the number of items
   * @param layout the layout of an item
   * @param destination the receiver
   * @param tag the tag
   * @param context the context on which the receiver expects it
   * @param note a word for the receiver's {@link Envelope}
   * @param synchronous whether it completes only when a receive has matched it
   * @return its ticket
   */
  public long isend(
      Object buffer, int offset, int count, Layout layout,
      int destination, int tag, int context, long note, boolean synchronous) {
    int mode = NON_BLOCKING | (synchronous ? SYNCHRONOUS : 0);
    return dispatch(buffer, offset, count, layout, destination, tag, context, note, mode);
  }

  private long dispatch(
      Object buffer, int offset, int count, Layout layout,
      int destination, int tag, int context, long note, int mode) {
    long bytes = Buffers.bytes(count, layout);
    if (Mailbox.fits(buffer, offset, count, layout, MAILED_BYTES)) {
      Mailbox mailbox = mailbox();
      mailbox.load(buffer, offset, (int) bytes >> layout.shift);
      return transmitMailed(
          handle, mailbox.address, bytes, layout.code | mode, destination, tag, context, note);
    }
    int form = Buffers.check(buffer, offset, count, layout, false) | mode;
    return transmit(
        handle, Buffers.base(buffer), Buffers.start(buffer, offset, layout), bytes, form,
        layout.plan, destination, tag, context, note);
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
   * @return the thread's envelope
   */
  public Envelope recv(
      Object buffer, int offset, int count, Layout layout, int source, int tag, int context) {
    long bytes = Buffers.bytes(count, layout);
    Mailbox mailbox = mailbox();
    if (Mailbox.fits(buffer, offset, count, layout, MAILED_BYTES)) {
      byte[] held =
          receiveMailed(handle, mailbox.address, bytes, layout.code, source, tag, context);
      return mailbox.envelope.holding(held).read(0).deliver(0, buffer, offset, layout);
    }
    int form = Buffers.check(buffer, offset, count, layout, true);
    byte[] held =
        receive(
            handle, mailbox.address, Buffers.base(buffer), Buffers.start(buffer, offset, layout),
            bytes, form, layout.plan, source, tag, context);
    return mailbox.envelope.holding(held).read(0);
  }

  /**
   * Starts a receive. The buffer is written at any time until {@link #await} returns.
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
    long bytes = Buffers.bytes(count, layout);
    if (Mailbox.fits(buffer, offset, count, layout, Mailbox.PAYLOAD_BYTES)) {
      long ticket = postMailed(handle, bytes, layout.code, source, tag, context);
      return ticket | KEPT_TICKET | (bytes <= Mailbox.RESULT_PAYLOAD_BYTES ? TINY_TICKET : 0);
    }
    int form = Buffers.check(buffer, offset, count, layout, true);
    return post(
        handle, Buffers.base(buffer), Buffers.start(buffer, offset, layout), bytes, form,
        layout.plan, source, tag, context);
  }

  /** Tells whether a request is a receive that suits a {@link Run}. */
  static boolean isTiny(long ticket) {
    return ticket >= (KEPT_TICKET | TINY_TICKET);
  }

  /**
   * Looks for a message without receiving it.
   *
   * @param source the sender, or {@link #ANY}
   * @param tag the tag, or {@link #ANY}
   * @param context the context
   * @param block whether to wait for one
   * @return the thread's envelope, or null if there is no such message
   */
  public Envelope probe(int source, int tag, int context, boolean block) {
    Mailbox mailbox = mailbox();
    boolean found = look(handle, mailbox.address, source, tag, context, block);
    return found ? mailbox.envelope.read(0) : null;
  }

  /**
   * Waits for a send and ends it. Call this once for a ticket.
   *
   * @param ticket the send's ticket
   * @return the thread's envelope, which tells only whether it was cancelled
   */
  public Envelope await(long ticket) {
    Mailbox mailbox = mailbox();
    if (ticket == DONE) {
      return mailbox.envelope.ofSent();
    }
    return mailbox.envelope.holding(collect(handle, mailbox.address, ticket)).read(0);
  }

  /**
   * Waits for a receive and ends it. Call this once for a ticket.
   *
   * @param ticket the receive's ticket
   * @param buffer its buffer
   * @param offset its offset
   * @param layout its layout
   * @return the thread's envelope
   */
  public Envelope await(long ticket, Object buffer, int offset, Layout layout) {
    Envelope envelope = await(ticket);
    return ticket >= KEPT_TICKET ? envelope.deliver(0, buffer, offset, layout) : envelope;
  }

  /**
   * Advances all requests without blocking.
   *
   * @param ticket the request to ask about
   * @return true if {@link #await} would return at once or has returned
   */
  public boolean test(long ticket) {
    return ticket == DONE || poll(handle, ticket);
  }

  /**
   * Waits until one of some requests passes {@link #test}. It ends none of them.
   *
   * @param tickets the requests; negative values are skipped
   * @param timeoutMillis how long to wait: 0 not at all, and a negative value without limit
   * @return the lowest index of such a request, or -1 if there is none or all are skipped
   */
  public int awaitAny(long[] tickets, long timeoutMillis) {
    return select(handle, Objects.requireNonNull(tickets), timeoutMillis);
  }

  /**
   * Withdraws a receive or a synchronous send that has not been matched. The request must still be
   * awaited, which tells whether it was cancelled. Standard sends always complete.
   *
   * @param ticket the request
   */
  public void cancel(long ticket) {
    if (ticket != DONE) {
      withdraw(handle, ticket);
    }
  }

  /** The calling thread's mailbox. Most programs call from one thread, which is spared a lookup. */
  Mailbox mailbox() {
    return openersMailbox.owner == Thread.currentThread() ? openersMailbox : Mailbox.get();
  }

  /** Called by the native library on a thread that has been blocked for a while. */
  private String describeCall() {
    return CallSite.describe(member.hasOtherThreads());
  }

  /** Moves messages while the program's own threads are busy elsewhere. */
  private static final class Attendant extends Thread {
    private final Endpoint endpoint;

    Attendant(Endpoint endpoint) {
      super(null, null, "sysvdev-progress", 0, false);
      this.endpoint = endpoint;
      setDaemon(true);
    }

    @Override
    public void run() {
      endpoint.attend(endpoint.handle);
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

  private native void attend(long handle);

  private native void finish(long handle);

  private native long transmit(
      long handle, Object base, long start, long bytes, int form, long[] plan,
      int destination, int tag, int context, long note);

  private native long transmitMailed(
      long handle, long mailbox, long bytes, int form,
      int destination, int tag, int context, long note);

  private native byte[] receiveMailed(
      long handle, long mailbox, long bytes, int form, int source, int tag, int context);

  private native long postMailed(
      long handle, long bytes, int form, int source, int tag, int context);

  private native byte[] receive(
      long handle, long mailbox, Object base, long start, long bytes, int form, long[] plan,
      int source, int tag, int context);

  private native long post(
      long handle, Object base, long start, long bytes, int form, long[] plan,
      int source, int tag, int context);

  private native boolean look(
      long handle, long mailbox, int source, int tag, int context, boolean block);

  private native byte[] collect(long handle, long mailbox, long ticket);

  native int collectRun(long handle, long mailbox, int count);

  private native boolean poll(long handle, long ticket);

  private native int select(long handle, long[] tickets, long timeoutMillis);

  private native void withdraw(long handle, long ticket);
}
