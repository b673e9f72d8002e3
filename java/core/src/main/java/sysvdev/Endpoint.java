package sysvdev;

import java.lang.ref.Cleaner;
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
 */
public final class Endpoint {
  /** As a source or tag of a receive or probe, matches all. */
  public static final int ANY = -2;

  private static final int SYNCHRONOUS = 1 << 8;
  private static final int NON_BLOCKING = 1 << 9;

  /** Set in the form of a receive whose payload the native library keeps until it is awaited. */
  private static final int KEPT = 1 << 10;

  private static final Cleaner CLEANER = Cleaner.create();

  /** The native endpoint. Closing empties it; it is freed only once no call can be using it. */
  final long handle;

  private final Member member;
  private final Inboxes inboxes;
  private final int rank;
  private final Mailbox openersMailbox = Mailbox.get();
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
    new Attendant(endpoint).start();
    return endpoint;
  }

  /**
   * Sends what is still buffered, waits until every rank has called this or died, mentions messages
   * that were never received, and frees the segments. It is closed afterwards even if this throws.
   */
  public void close() {
    try {
      finish(handle);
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
   * @return the transfer
   */
  public Transfer isend(
      Object buffer, int offset, int count, Layout layout,
      int destination, int tag, int context, long note, boolean synchronous) {
    int mode = NON_BLOCKING | (synchronous ? SYNCHRONOUS : 0);
    long ticket = dispatch(buffer, offset, count, layout, destination, tag, context, note, mode);
    return ticket == 0 ? Transfer.DONE : new Transfer(ticket, null, 0, null);
  }

  private long dispatch(
      Object buffer, int offset, int count, Layout layout,
      int destination, int tag, int context, long note, int mode) {
    int form = Buffers.check(buffer, offset, count, layout, false) | mode;
    long bytes = Buffers.bytes(count, layout);
    if (Buffers.isSmall(buffer, bytes, layout)) {
      int elements = (int) (count * layout.size);
      long copy = mailbox().load(buffer, (int) (offset + layout.low), elements);
      return transmit(
          handle, null, copy, bytes, form | Buffers.ADDRESS, null, destination, tag, context, note);
    }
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
    int form = Buffers.check(buffer, offset, count, layout, true);
    long bytes = Buffers.bytes(count, layout);
    Mailbox mailbox = mailbox();
    if (Buffers.isSmall(buffer, bytes, layout)) {
      byte[] held =
          receive(
              handle, mailbox.address, null, mailbox.incoming(), bytes, form | Buffers.ADDRESS,
              null, source, tag, context);
      deliver(mailbox, buffer, (int) (offset + layout.low), layout.element);
      return mailbox.envelope.holding(held);
    }
    return mailbox.envelope.holding(
        receive(
            handle, mailbox.address, Buffers.base(buffer), Buffers.start(buffer, offset, layout),
            bytes, form, layout.plan, source, tag, context));
  }

  private static void deliver(Mailbox mailbox, Object array, int index, Element element) {
    if (mailbox.envelope.delivered()) {
      int count = (int) mailbox.envelope.bytes() >> element.shift;
      mailbox.store(Mailbox.FIRST_RESULT, array, index, count);
    }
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
   * @return the transfer
   */
  public Transfer irecv(
      Object buffer, int offset, int count, Layout layout, int source, int tag, int context) {
    int form = Buffers.check(buffer, offset, count, layout, true);
    long bytes = Buffers.bytes(count, layout);
    if (Buffers.isSmall(buffer, bytes, layout)) {
      long ticket = post(handle, null, 0, bytes, form | KEPT, null, source, tag, context);
      return new Transfer(ticket, buffer, (int) (offset + layout.low), layout.element);
    }
    long ticket =
        post(
            handle, Buffers.base(buffer), Buffers.start(buffer, offset, layout), bytes, form,
            layout.plan, source, tag, context);
    return new Transfer(ticket, null, 0, null);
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
    return look(handle, mailbox.address, source, tag, context, block) ? mailbox.envelope : null;
  }

  /**
   * Waits for a transfer and ends it. Call this once for a transfer.
   *
   * @param transfer the transfer
   * @return the thread's envelope; of a send it tells only whether it was cancelled
   */
  public Envelope await(Transfer transfer) {
    Mailbox mailbox = mailbox();
    if (transfer.ticket == 0) {
      mailbox.memory.putInt(Mailbox.FIRST_RESULT + Mailbox.OUTCOME, Envelope.DELIVERED);
      return mailbox.envelope;
    }
    byte[] held = collect(handle, mailbox.address, transfer.ticket);
    if (transfer.array != null) {
      deliver(mailbox, transfer.array, transfer.index, transfer.element);
    }
    return mailbox.envelope.holding(held);
  }

  /**
   * Ends a run of receives of a few words in one native call, as far as their messages come at
   * once, in order and without fault. Pass each to {@link #ended} before any other call.
   *
   * @param transfers the transfers; the run stops at a null
   * @param first the index of the run's first
   * @return how many it has ended, which may be 0
   */
  public int awaitRun(Transfer[] transfers, int first) {
    Mailbox mailbox = mailbox();
    int most = Math.min(Mailbox.RESULTS, transfers.length - first);
    int count = 0;
    for (; count < most; count++) {
      Transfer transfer = transfers[first + count];
      if (transfer == null || transfer.array == null) {
        break;
      }
      mailbox.memory.putLong(Mailbox.result(count) + Mailbox.TICKET, transfer.ticket);
    }
    return count < 2 ? 0 : collectRun(handle, mailbox.address, count);
  }

  /**
   * Delivers the message of a receive that {@link #awaitRun} has ended.
   *
   * @param transfer the receive
   * @param nth its place in the run
   * @return its envelope, which tells that it was delivered
   */
  public Envelope ended(Transfer transfer, int nth) {
    Mailbox mailbox = mailbox();
    Envelope envelope = new Envelope(mailbox.memory, Mailbox.result(nth));
    int count = (int) envelope.bytes() >> transfer.element.shift;
    mailbox.store(envelope.result, transfer.array, transfer.index, count);
    return envelope;
  }

  /**
   * Advances all transfers without blocking.
   *
   * @param transfer the transfer to ask about
   * @return true if {@link #await} would return at once or has returned
   */
  public boolean test(Transfer transfer) {
    return transfer.ticket == 0 || poll(handle, transfer.ticket);
  }

  /**
   * Waits until one of some transfers passes {@link #test}. It ends none of them.
   *
   * @param transfers the transfers; nulls are skipped
   * @param timeoutMillis how long to wait: 0 not at all, and a negative value without limit
   * @return the lowest index of such a transfer, or -1 if there is none or all are null
   */
  public int awaitAny(Transfer[] transfers, long timeoutMillis) {
    long[] tickets = new long[transfers.length];
    for (int i = 0; i < tickets.length; i++) {
      Transfer transfer = transfers[i];
      tickets[i] = transfer == null ? -1 : transfer.ticket;
    }
    return select(handle, tickets, timeoutMillis);
  }

  /**
   * Withdraws a receive or a synchronous send that has not been matched. The transfer must still be
   * awaited, which tells whether it was cancelled. Standard sends always complete.
   *
   * @param transfer the transfer
   */
  public void cancel(Transfer transfer) {
    if (transfer.ticket != 0) {
      withdraw(handle, transfer.ticket);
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

  private native byte[] receive(
      long handle, long mailbox, Object base, long start, long bytes, int form, long[] plan,
      int source, int tag, int context);

  private native long post(
      long handle, Object base, long start, long bytes, int form, long[] plan,
      int source, int tag, int context);

  private native boolean look(
      long handle, long mailbox, int source, int tag, int context, boolean block);

  private native byte[] collect(long handle, long mailbox, long ticket);

  private native int collectRun(long handle, long mailbox, int count);

  private native boolean poll(long handle, long ticket);

  private native int select(long handle, long[] tickets, long timeoutMillis);

  private native void withdraw(long handle, long ticket);
}
