package sysvdev.comm;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import sysvdev.engine.Access;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.ExposedMemory;
import sysvdev.engine.Layout;
import sysvdev.engine.LayoutCodec;
import sysvdev.engine.MessagingException;
import sysvdev.engine.WindowControl;

/**
 * The operations that an origin has saved up for a target whose memory it cannot address. {@link
 * WindowServer} is the other end.
 *
 * <p>A batch is a header and a record for each operation. A record is followed by the target's
 * layout and by the operand. A reply is a header, the results in order, and the ranks that answer a
 * request about the lock. The data of a long put or get is a message of its own instead, straight
 * from buffer to buffer.
 */
final class WindowBatch {
  // The header of a batch, in ints.

  static final int LENGTH = 0;

  /** How many fences the origin has finished. */
  static final int FENCES = 4;

  static final int LOCK_REQUEST = 8;

  /** The length of the reply without its ranks, or 0 if the origin wants none. */
  static final int REPLY_BYTES = 12;

  static final int HEADER_BYTES = 16;

  // A record. Its offset is a long.

  static final int OFFSET = 0;
  static final int OPERATION = 8;
  static final int COUNT = 12;
  static final int BYTES = 16;
  static final int OPERAND_BYTES = 20;
  static final int RESULT_BYTES = 24;
  static final int LAYOUT_WORDS = 28;
  static final int RECORD_BYTES = 32;

  // The header of a reply.

  /** A long: the offset of an operation that missed a dynamic window's buffers. */
  static final int MISSED_OFFSET = 0;

  static final int HAS_MISSED = 8;
  static final int RANKS = 12;

  static final int NO_REQUEST = 0;
  static final int LOCK_SHARED = 1;
  static final int LOCK_EXCLUSIVE = 2;
  static final int UNLOCK = 3;

  /** From here on, two more copies cost more than a message. */
  private static final int LONG_BYTES = 8 << 10;

  /** A batch that would grow past this goes to the service thread first. */
  private static final int FULL_BYTES = 1 << 20;

  private static final int MOST_BYTES = Integer.MAX_VALUE - 2 * FULL_BYTES;
  private static final int[] NO_RANKS = {};

  /** A buffer of the origin's, and where its bytes lie in the reply. */
  private record Transfer(Object buffer, int count, Layout layout, int at, int bytes) {}

  private final WindowParts window;
  private final WindowLink link;
  private final int target;
  private final List<Transfer> results = new ArrayList<>();
  private final List<Transfer> longPuts = new ArrayList<>();
  private final List<Transfer> longGets = new ArrayList<>();
  private final List<Runnable> arrivals = new ArrayList<>();
  private ExposedMemory records = ExposedMemory.allocate(WindowLink.HEAD_BYTES);
  private ExposedMemory reply = ExposedMemory.allocate(WindowLink.HEAD_BYTES);
  private int used = HEADER_BYTES;
  private int replyBytes = HEADER_BYTES;

  /** The most that the reply on its way can hold, or 0 if none is. */
  private int awaitedBytes;

  /** The last target layout, since a program tends to repeat it. */
  private Layout encoded;

  private long[] encoding;

  WindowBatch(WindowParts window, int target) {
    this.window = window;
    this.target = target;
    link = window.link;
  }

  /** Returns memory of at least so many bytes that starts with {@code kept} bytes of the old. */
  static ExposedMemory withRoom(ExposedMemory old, int bytes, int kept) {
    if (old.size() >= bytes) {
      return old;
    }
    ExposedMemory larger =
        ExposedMemory.allocate((int) Math.max(bytes, Math.min(2 * old.size(), FULL_BYTES)));
    larger.bytes().put(0, old.bytes(), 0, kept);
    return larger;
  }

  /** Rounds up, so that every record is aligned. */
  static int padded(int bytes) {
    return bytes + Long.BYTES - 1 & -Long.BYTES;
  }

  /** Saves an operation of {@link ExposedMemory#access}, whose arguments have been checked. */
  synchronized void add(
      int operation, long offset, int count, Layout layout, long length,
      Object from, int fromCount, Layout fromLayout, Object to, int toCount, Layout toLayout) {
    if (layout != encoded) {
      encoding = LayoutCodec.encode(layout);
      encoded = layout;
    }
    if (length > MOST_BYTES - (long) Long.BYTES * encoding.length) {
      throw new MessagingException(
          ErrorClass.COUNT, "the call moves " + length + " bytes; move less than 2 GiB at once");
    }
    int bytes = (int) length;
    boolean isPut = operation == Access.PUT.operation();
    boolean isLong = bytes >= LONG_BYTES && window.sizeAt(target) <= Integer.MAX_VALUE
        && (isPut || operation == Access.GET.operation());
    int operandBytes = isLong ? 0 : fromCount * fromLayout.size();
    int resultBytes = isLong || toCount == 0 ? 0 : bytes;
    int layoutBytes = Long.BYTES * encoding.length;
    int recordBytes = RECORD_BYTES + layoutBytes + padded(operandBytes);
    if (recordBytes > FULL_BYTES - used || resultBytes > FULL_BYTES - replyBytes) {
      flush();
    }
    records = withRoom(records, used + recordBytes, used);
    ByteBuffer out = records.bytes();
    out.putLong(used + OFFSET, layoutBytes > 0 ? offset : ExposedMemory.first(offset, 1, layout))
        .putInt(used + OPERATION, operation)
        .putInt(used + COUNT, layoutBytes > 0 ? count : bytes)
        .putInt(used + BYTES, bytes)
        .putInt(used + OPERAND_BYTES, operandBytes)
        .putInt(used + RESULT_BYTES, resultBytes)
        .putInt(used + LAYOUT_WORDS, encoding.length);
    for (int i = 0; i < encoding.length; i++) {
      out.putLong(used + RECORD_BYTES + Long.BYTES * i, encoding[i]);
    }
    if (operandBytes > 0) {
      records.pack(used + RECORD_BYTES + layoutBytes, from, fromCount, fromLayout);
    }
    used += recordBytes;
    if (isLong && isPut) {
      longPuts.add(new Transfer(from, fromCount, fromLayout, 0, bytes));
    } else if (toCount > 0) {
      (isLong ? longGets : results).add(new Transfer(to, toCount, toLayout, replyBytes, bytes));
      replyBytes += padded(resultBytes);
    }
  }

  boolean isEmpty() {
    return used == HEADER_BYTES;
  }

  /** Tells whether the origin may not yet use some buffer that it has passed. */
  synchronized boolean holdsBuffers() {
    return !(results.isEmpty() && longPuts.isEmpty() && longGets.isEmpty());
  }

  /** Has the service thread carry out all operations, and waits until it has. */
  synchronized void flush() {
    if (!isEmpty()) {
      call(NO_REQUEST);
    }
  }

  /** Flushes, makes a request about the lock after that, and returns the ranks that answer it. */
  synchronized int[] call(int lockRequest) {
    try {
      seal(lockRequest, true);
      WindowControl control = window.controls[target];
      boolean isShort = Math.max(used, awaitedBytes) <= WindowControl.MAILBOX_BYTES
          && longPuts.isEmpty() && longGets.isEmpty();
      int outcome = control != null && isShort
          ? control.call(link.rank, records, used, reply, awaitedBytes)
          : WindowControl.REFUSED;
      if (outcome == WindowControl.ANSWERED) {
        return deliver();
      }
      if (outcome == WindowControl.REFUSED) {
        if (control != null) {
          control.ring();
        } else {
          link.signal(target, WindowLink.KNOCK, 0);
        }
        send(WindowLink.TO_SERVICE);
        sendLongPuts(WindowLink.TO_SERVICE);
      }
      return finish(WindowLink.TO_SERVICE);
    } finally {
      clear();
    }
  }

  /** Ends an access epoch. What needs no answer is left for the target's own wait to apply. */
  synchronized void complete() {
    try {
      if (holdsBuffers() || window.isDynamic()) {
        flush();
      }
    } finally {
      start(WindowLink.AT_WAIT);
      clear();
    }
  }

  /** Hands the batch to the target's program. Then send the long puts, finish, and clear. */
  synchronized void start(int route) {
    if (isEmpty()) {
      link.signal(target, route + WindowLink.HEAD, 0);
    } else {
      seal(NO_REQUEST, !results.isEmpty() || window.isDynamic());
      send(route);
    }
  }

  private void seal(int lockRequest, boolean wantsReply) {
    records.bytes()
        .putInt(LENGTH, used)
        .putInt(FENCES, window.fences())
        .putInt(LOCK_REQUEST, lockRequest)
        .putInt(REPLY_BYTES, wantsReply ? replyBytes : 0);
    awaitedBytes = !wantsReply ? 0 : replyBytes + roomForRanks(lockRequest, link);
    reply = withRoom(reply, awaitedBytes, 0);
  }

  static int roomForRanks(int lockRequest, WindowLink link) {
    return lockRequest == NO_REQUEST ? 0 : Integer.BYTES * link.size;
  }

  private void send(int route) {
    for (int i = 0; i < longGets.size(); i++) {
      Transfer get = longGets.get(i);
      arrivals.add(
          link.expect(get.buffer, 0, get.count, get.layout, target, route + WindowLink.LONG_GET));
    }
    if (used <= WindowLink.HEAD_BYTES) {
      link.post(records, used, target, route + WindowLink.HEAD);
    } else {
      link.signal(target, route + WindowLink.HEAD, used);
      link.post(records, used, target, route + WindowLink.BODY);
    }
  }

  synchronized void sendLongPuts(int route) {
    for (int i = 0; i < longPuts.size(); i++) {
      Transfer put = longPuts.get(i);
      link.send(put.buffer, 0, put.count, put.layout, target, route + WindowLink.LONG_PUT);
    }
  }

  /** Waits for the results. */
  synchronized int[] finish(int route) {
    for (int i = 0; i < arrivals.size(); i++) {
      arrivals.get(i).run();
    }
    if (awaitedBytes == 0) {
      return NO_RANKS;
    }
    link.receive(reply, awaitedBytes, target, route + WindowLink.REPLY);
    return deliver();
  }

  private int[] deliver() {
    ByteBuffer in = reply.bytes();
    if (in.getInt(HAS_MISSED) != 0) {
      window.reportLater(Attached.miss(target, in.getLong(MISSED_OFFSET)));
    } else {
      for (int i = 0; i < results.size(); i++) {
        Transfer result = results.get(i);
        reply.unpack(result.at, result.bytes, result.buffer, result.count, result.layout);
      }
    }
    int[] ranks = in.getInt(RANKS) == 0 ? NO_RANKS : new int[in.getInt(RANKS)];
    for (int i = 0; i < ranks.length; i++) {
      ranks[i] = in.getInt(replyBytes + Integer.BYTES * i);
    }
    return ranks;
  }

  synchronized void clear() {
    used = HEADER_BYTES;
    replyBytes = HEADER_BYTES;
    awaitedBytes = 0;
    results.clear();
    longPuts.clear();
    longGets.clear();
    arrivals.clear();
  }
}
