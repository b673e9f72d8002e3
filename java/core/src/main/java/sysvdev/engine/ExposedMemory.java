package sysvdev.engine;

import java.lang.ref.Reference;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Memory at a fixed address that one-sided calls read and write: a window, or a batch of such calls
 * on its way. It keeps the memory's owner alive. All offsets and layouts here count bytes.
 */
public final class ExposedMemory {
  /** Stands for a buffer that is not used. Rust allows no slice at address 0. */
  private static final long UNUSED = 1;

  /** Stands for items that only {@link Buffers} can judge and describe. */
  private static final long NO_ROW = 0;

  private static final int REMEMBERED = 4;

  /** A direct buffer. It has no bytes here if an Arena may free them. */
  private record Known(Buffer buffer, long address, long bytes, boolean isWritable) {}

  static {
    NativeLibrary.load();
  }

  final long address;
  private final long size;
  private final Buffer owner;

  /** The last buffers, since asking JNI for an address costs more than a short operation. */
  private final Known[] known = new Known[REMEMBERED];

  /** Threads may race on this and on the array, which costs only a look-up. */
  private int lookUps;

  /** Null until it is asked for. */
  private ByteBuffer bytes;

  /** What keeps the owner's Arena open, or 0. */
  private final long hold;

  /** With a hold: the accesses under way, plus one until it is closed. */
  private int users = 1;

  private ExposedMemory(Buffer owner, long size, long hold) {
    this.owner = owner;
    this.size = size;
    this.hold = hold;
    address = addressOf(owner);
  }

  /** Returns new memory of zeros. */
  public static ExposedMemory allocate(int size) {
    ByteBuffer bytes = ByteBuffer.allocateDirect(size).order(ByteOrder.nativeOrder());
    ExposedMemory memory = new ExposedMemory(bytes, size, 0);
    memory.bytes = bytes;
    return memory;
  }

  /** Exposes part of a segment. */
  public static ExposedMemory of(Mapping mapping, long offset, long size) {
    // A view checks its bounds, and keeps the whole mapping.
    mapping.view(offset + Math.max(0, size), 0);
    return new ExposedMemory(mapping.view(offset, 0), size, 0);
  }

  /** Exposes the start of a direct buffer: so many bytes, or all that it has. */
  public static ExposedMemory of(Buffer direct, long size) {
    if (direct == null) {
      return allocate(0);
    }
    if (!direct.isDirect() || direct.isReadOnly()) {
      throw new MessagingException(
          ErrorClass.BUFFER,
          "the window's buffer is " + (direct.isDirect() ? "read-only" : "not direct")
              + "; pass a writable direct buffer, such as MPI.newDoubleBuffer gives");
    }
    long room = (long) direct.capacity() * elementBytes(direct);
    return new ExposedMemory(direct, Math.min(size, room), holdArena(direct));
  }

  /** Returns the length of a buffer's own elements, which is 1 for null. */
  public static int elementBytes(Buffer buffer) {
    return buffer == null ? 1 : NioBuffers.elementOf(buffer).bytes();
  }

  /** Returns the first byte that some items touch, of which there is at least one. */
  public static long first(long offset, int count, Layout layout) {
    return Buffers.first(offset, count, layout);
  }

  /** Returns the byte after the last that they touch. */
  public static long end(long offset, int count, Layout layout) {
    return Buffers.end(offset, count, layout);
  }

  public long size() {
    return size;
  }

  /** Returns where the memory lies in this process. */
  public long address() {
    return address;
  }

  /** Tells whether a buffer starts where this memory does. */
  public boolean startsAt(Buffer buffer) {
    return buffer != null && buffer.isDirect() && addressOf(buffer) == address;
  }

  /** Returns memory of less than 2 GiB as a buffer, to be used between enter and leave. */
  public ByteBuffer bytes() {
    if (bytes == null) {
      ByteBuffer made = bytesAt(address, Math.toIntExact(size));
      Buffer kept = owner;
      Endpoint.CLEANER.register(made, () -> Reference.reachabilityFence(kept));
      bytes = made;
    }
    return bytes;
  }

  /** Keeps the memory's Arena open until {@link #leave}, even if it is closed meanwhile. */
  public void enter() {
    if (hold != 0) {
      count(1);
    }
  }

  /** Undoes an {@link #enter}. One more call than that closes the memory. */
  public void leave() {
    if (hold != 0) {
      count(-1);
    }
  }

  private synchronized void count(int change) {
    if (users == 0) {
      throw new MessagingException(
          ErrorClass.WIN, "the window has been freed; free it after its last use");
    }
    users += change;
    if (users == 0) {
      releaseArena(hold);
    }
  }

  /** Copies items of a buffer here, with no gaps. */
  public void pack(int offset, Object buffer, int count, Layout layout) {
    long length = Buffers.bytes(count, layout);
    access(
        Access.PUT.operation(), null, offset, (int) length, Layout.UNTYPED, length,
        buffer, 0, count, layout, null, 0, 0, Layout.UNTYPED);
  }

  /** Copies so many bytes from here to the items of a buffer. */
  public void unpack(int offset, int length, Object buffer, int count, Layout layout) {
    access(
        Access.GET.operation(), null, offset, length, Layout.UNTYPED, length,
        null, 0, 0, Layout.UNTYPED, buffer, 0, count, layout);
  }

  /**
   * Carries out an operation. A buffer that it does not use has the count 0.
   *
   * @param operation see {@link Access}
   * @param control the window's; only a put or a get may pass null
   * @param offset the origin of the first item here
   * @param count the number of items here
   * @param layout the layout of such an item
   * @param length how many of their bytes take part
   * @param from the operand
   * @param fromOffset the origin of its first item
   * @param fromCount the number of its items
   * @param fromLayout their layout
   * @param to the buffer for what was here before
   * @param toOffset the origin of its first item
   * @param toCount the number of its items
   * @param toLayout their layout
   */
  public void access(
      int operation, WindowControl control, long offset, int count, Layout layout, long length,
      Object from, int fromOffset, int fromCount, Layout fromLayout,
      Object to, int toOffset, int toCount, Layout toLayout) {
    if (length <= 0) {
      return;
    }
    if (length > Buffers.bytes(count, layout) || layout.shift != 0 || Math.abs(offset) >> 60 != 0
        || first(offset, count, layout) < 0 || end(offset, count, layout) > size) {
      throw new IndexOutOfBoundsException(length + " bytes at " + offset + " of " + size);
    }
    if (from instanceof Object[] || to instanceof Object[]) {
      // The rows of a matrix are reached through Java, which must not run under the window's lock.
      byte[] operand = new byte[Math.toIntExact(Buffers.bytes(fromCount, fromLayout))];
      byte[] result =
          new byte[Math.toIntExact(Math.min(length, Buffers.bytes(toCount, toLayout)))];
      Region results = Region.of(to, toOffset, toCount, toLayout);
      results.checkWritable();
      Region.of(from, fromOffset, fromCount, fromLayout).copyTo(regionOf(operand));
      access(
          operation, control, offset, count, layout, length,
          operand, 0, operand.length, Layout.UNTYPED, result, 0, result.length, Layout.UNTYPED);
      regionOf(result).copyTo(results);
      return;
    }
    long target = address + Buffers.start(null, offset, layout);
    long handle = control == null ? 0 : control.handle;
    long fromBytes = Buffers.bytes(fromCount, fromLayout);
    long toBytes = Buffers.bytes(toCount, toLayout);
    long operand = rowOf(from, fromOffset, fromBytes, fromLayout, false);
    long result = rowOf(to, toOffset, toBytes, toLayout, true);
    enter();
    try {
      if (operand != NO_ROW && result != NO_ROW && !layout.isScattered
          && (operand + fromBytes <= result || result + toBytes <= operand)) {
        accessRows(
            operation, handle, target, length, operand, fromBytes,
            result, Math.min(toBytes, length));
      } else {
        int fromForm = Buffers.check(from, fromOffset, fromCount, fromLayout, false);
        int toForm = Buffers.check(to, toOffset, toCount, toLayout, true);
        accessAny(
            operation, handle, target, length, layout.plan(),
            Buffers.base(from), Buffers.start(from, fromOffset, fromLayout), fromBytes, fromForm,
            fromLayout.plan(),
            Buffers.base(to), Buffers.start(to, toOffset, toLayout), toBytes, toForm,
            toLayout.plan());
      }
    } finally {
      leave();
      Reference.reachabilityFence(this);
      Reference.reachabilityFence(control);
      Reference.reachabilityFence(from);
      Reference.reachabilityFence(to);
      Reference.reachabilityFence(layout);
      Reference.reachabilityFence(fromLayout);
      Reference.reachabilityFence(toLayout);
    }
  }

  private static Region regionOf(byte[] bytes) {
    return Region.of(bytes, 0, bytes.length, Layout.UNTYPED);
  }

  /** Returns the address of items that lie in a row within a direct buffer. */
  private long rowOf(Object buffer, int offset, long length, Layout layout, boolean isWritten) {
    if (length == 0) {
      return UNUSED;
    }
    if (!(buffer instanceof Buffer nio && nio.isDirect()) || layout.isScattered
        || !layout.isUntyped) {
      return NO_ROW;
    }
    Known it = lookUp(nio);
    long first = offset + layout.low;
    boolean fits = (first | length) >= 0 && first + length <= it.bytes;
    return fits && (it.isWritable || !isWritten) ? it.address + first : NO_ROW;
  }

  private Known lookUp(Buffer direct) {
    for (Known it : known) {
      if (it != null && it.buffer == direct) {
        return it;
      }
    }
    long room = NioBuffers.isInArena(direct) ? 0 : (long) direct.capacity() * elementBytes(direct);
    Known it = new Known(direct, addressOf(direct), room, !direct.isReadOnly());
    known[lookUps++ & REMEMBERED - 1] = it;
    return it;
  }

  static native boolean isDefined(int operation);

  private static native long addressOf(Buffer direct);

  private static native ByteBuffer bytesAt(long address, int bytes);

  private static native long holdArena(Buffer direct);

  private static native void releaseArena(long hold);

  private static native void accessRows(
      int operation, long control, long address, long bytes,
      long operand, long operandBytes, long result, long resultBytes);

  private static native void accessAny(
      int operation, long control, long address, long bytes, long plan,
      Object from, long fromStart, long fromBytes, int fromForm, long fromPlan,
      Object to, long toStart, long toBytes, int toForm, long toPlan);
}
