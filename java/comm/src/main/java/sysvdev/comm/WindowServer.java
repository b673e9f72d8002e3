package sysvdev.comm;

import static sysvdev.comm.WindowBatch.HEADER_BYTES;
import static sysvdev.comm.WindowBatch.RECORD_BYTES;
import static sysvdev.comm.WindowBatch.padded;
import static sysvdev.comm.WindowBatch.withRoom;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import sysvdev.engine.Access;
import sysvdev.engine.Endpoint;
import sysvdev.engine.Envelope;
import sysvdev.engine.ExposedMemory;
import sysvdev.engine.Layout;
import sysvdev.engine.LayoutCodec;
import sysvdev.engine.WindowControl;

/** Applies origins' {@link WindowBatch}es to this rank's window, for one thread at a time. */
final class WindowServer {
  private final WindowParts window;
  private final WindowLink link;
  private final WindowControl control;
  private final int route;

  /** What may block, and so comes only after the receives of all long puts are posted. */
  private final List<Runnable> longGets = new ArrayList<>();

  private final List<Runnable> longPuts = new ArrayList<>();
  private ExposedMemory request = ExposedMemory.allocate(WindowControl.MAILBOX_BYTES);
  private ExposedMemory reply = ExposedMemory.allocate(WindowControl.MAILBOX_BYTES);

  /** The last layout that was decoded, and its words. */
  private Layout decoded;

  private ByteBuffer encoding;

  WindowServer(WindowParts window, int route) {
    this.window = window;
    this.route = route;
    link = window.link;
    control = window.controls[link.rank];
  }

  /** For the service thread: waits for a ring, and returns the origin in the mailbox, or NOBODY. */
  int awaitRequest() {
    return control.awaitRequest(request);
  }

  /** For the service thread: carries out the request in the mailbox, or else the next message. */
  void serve(int caller) {
    int origin = caller != WindowControl.NOBODY ? caller : receive(Endpoint.ANY);
    window.awaitFences(request.bytes().getInt(WindowBatch.FENCES));
    int replyBytes;
    try {
      replyBytes = apply(origin);
      finish();
      replyBytes = answerAboutLock(origin, replyBytes);
    } finally {
      clear();
    }
    if (caller == WindowControl.NOBODY || !control.answer(reply, replyBytes)) {
      link.post(reply, replyBytes, origin, route + WindowLink.REPLY);
    }
  }

  /** For the program: takes an origin's batch, and does all that needs no more from that rank. */
  void begin(int origin) {
    if (receive(origin) != WindowControl.NOBODY) {
      int replyBytes = apply(origin);
      if (replyBytes > 0) {
        link.post(reply, replyBytes, origin, route + WindowLink.REPLY);
      }
    }
  }

  /** Moves the data of the long operations that have begun. */
  void finish() {
    for (int i = 0; i < longGets.size(); i++) {
      longGets.get(i).run();
    }
    for (int i = 0; i < longPuts.size(); i++) {
      longPuts.get(i).run();
    }
  }

  void clear() {
    longGets.clear();
    longPuts.clear();
  }

  /** Returns the batch's origin, or NOBODY if it is empty. */
  private int receive(int from) {
    Envelope head = link.receive(request, WindowLink.HEAD_BYTES, from, route + WindowLink.HEAD);
    int origin = link.comm.team.rankOf(head.source());
    int length = (int) head.immediate();
    if (length == 0) {
      return head.bytes() == 0 ? WindowControl.NOBODY : origin;
    }
    request = withRoom(request, length, 0);
    link.receive(request, length, origin, route + WindowLink.BODY);
    return origin;
  }

  /** Returns the length of the reply. */
  private int apply(int origin) {
    ByteBuffer in = request.bytes();
    int replyBytes = in.getInt(WindowBatch.REPLY_BYTES);
    int ranksBytes = WindowBatch.roomForRanks(in.getInt(WindowBatch.LOCK_REQUEST), link);
    reply = withRoom(reply, replyBytes + ranksBytes, 0);
    reply.bytes().putInt(WindowBatch.HAS_MISSED, 0).putInt(WindowBatch.RANKS, 0);
    int resultAt = HEADER_BYTES;
    for (int at = HEADER_BYTES; at < in.getInt(WindowBatch.LENGTH); ) {
      int layoutBytes = Long.BYTES * in.getInt(at + WindowBatch.LAYOUT_WORDS);
      Layout layout = layoutBytes == 0 ? Layout.UNTYPED : decode(at + RECORD_BYTES, layoutBytes);
      int operandAt = at + RECORD_BYTES + layoutBytes;
      apply(origin, at, layout, operandAt, resultAt);
      resultAt += padded(in.getInt(at + WindowBatch.RESULT_BYTES));
      at = operandAt + padded(in.getInt(at + WindowBatch.OPERAND_BYTES));
    }
    return replyBytes;
  }

  private void apply(int origin, int at, Layout layout, int operandAt, int resultAt) {
    ByteBuffer in = request.bytes();
    long offset = in.getLong(at + WindowBatch.OFFSET);
    int operation = in.getInt(at + WindowBatch.OPERATION);
    int count = in.getInt(at + WindowBatch.COUNT);
    int operandBytes = in.getInt(at + WindowBatch.OPERAND_BYTES);
    int resultBytes = in.getInt(at + WindowBatch.RESULT_BYTES);
    Attached.Part part = window.attached.find(offset, count, layout);
    if (part == null) {
      reply.bytes().putLong(WindowBatch.MISSED_OFFSET, offset).putInt(WindowBatch.HAS_MISSED, 1);
    }
    if (operandBytes == 0 && resultBytes == 0) {
      beginLong(origin, operation == Access.PUT.operation(), part, offset, count, layout);
    } else if (part != null) {
      part.memory().access(
          operation, control, offset - part.start(), count, layout,
          in.getInt(at + WindowBatch.BYTES), in, operandAt, operandBytes, Layout.UNTYPED,
          reply.bytes(), resultAt, resultBytes, Layout.UNTYPED);
    }
  }

  /** If the operation has missed the window, a put's data is dropped and a get's is empty. */
  private void beginLong(
      int origin, boolean isPut, Attached.Part part, long offset, int count, Layout layout) {
    ExposedMemory memory = part == null ? reply : part.memory();
    int start = part == null ? 0 : (int) (offset - part.start());
    int items = part == null ? 0 : count;
    memory.enter();
    int tag = route + (isPut ? WindowLink.LONG_PUT : WindowLink.LONG_GET);
    Runnable transfer = isPut
        ? link.expect(memory.bytes(), start, items, layout, origin, tag)
        : () -> link.send(memory.bytes(), start, items, layout, origin, tag);
    (isPut ? longPuts : longGets).add(() -> {
      transfer.run();
      memory.leave();
    });
  }

  private Layout decode(int at, int bytes) {
    ByteBuffer words = request.bytes().slice(at, bytes);
    if (!words.equals(encoding)) {
      ByteBuffer copy = ByteBuffer.allocate(bytes).order(ByteOrder.nativeOrder()).put(words).flip();
      decoded = LayoutCodec.decode(copy.asLongBuffer());
      encoding = copy;
    }
    return decoded;
  }

  /** Returns the length of the reply with the answer. */
  private int answerAboutLock(int origin, int replyBytes) {
    int lockRequest = request.bytes().getInt(WindowBatch.LOCK_REQUEST);
    if (lockRequest == WindowBatch.NO_REQUEST) {
      return replyBytes;
    }
    int[] ranks = WindowLocks.ask(control, origin, lockRequest);
    ByteBuffer out = reply.bytes().putInt(WindowBatch.RANKS, ranks.length);
    for (int i = 0; i < ranks.length; i++) {
      out.putInt(replyBytes + Integer.BYTES * i, ranks[i]);
    }
    return replyBytes + Integer.BYTES * ranks.length;
  }
}
