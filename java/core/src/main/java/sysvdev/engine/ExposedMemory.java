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
  /** Up to here, copying through {@link Staging} costs less than describing a buffer to JNI. */
  private static final int STAGED_BYTES = 512;

  static {
    NativeLibrary.load();
  }

  final long address;
  private final long size;
  private final Buffer owner;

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
    long target = address + Buffers.start(null, offset, layout);
    long handle = control == null ? 0 : control.handle;
    long fromBytes = Buffers.bytes(fromCount, fromLayout);
    long toBytes = Buffers.bytes(toCount, toLayout);
    Staging staging;
    enter();
    try {
      if ((length | fromBytes) <= STAGED_BYTES && !layout.isScattered
          && (fromCount == 0 || fromLayout.isInRow(from, fromOffset, fromCount))
          && (toCount == 0 || toBytes == length && toLayout.isInRow(to, toOffset, toCount))
          && (staging = Staging.get()) != null) {
        staging.load(0, from, fromOffset, (int) fromBytes, 0);
        accessStaged(
            operation, handle, target, (int) length, staging.address,
            (int) fromBytes, (int) toBytes);
        staging.store(0, to, toOffset, (int) toBytes, 0);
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
      Reference.reachabilityFence(layout);
      Reference.reachabilityFence(fromLayout);
      Reference.reachabilityFence(toLayout);
    }
  }

  static native boolean isDefined(int operation);

  private static native long addressOf(Buffer direct);

  private static native ByteBuffer bytesAt(long address, int bytes);

  private static native long holdArena(Buffer direct);

  private static native void releaseArena(long hold);

  private static native void accessStaged(
      int operation, long control, long address, int bytes, long staging,
      int operandBytes, int resultBytes);

  private static native void accessAny(
      int operation, long control, long address, long bytes, long plan,
      Object from, long fromStart, long fromBytes, int fromForm, long fromPlan,
      Object to, long toStart, long toBytes, int toForm, long toPlan);
}
