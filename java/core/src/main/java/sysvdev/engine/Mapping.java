package sysvdev.engine;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.atomic.AtomicLong;

/**
 * An attachment of a segment that hands out direct buffers. Nothing can take a buffer back, so its
 * addresses stay valid for as long as it is reachable, and closing only puts other memory there.
 */
public final class Mapping {
  private static final long BYTES_PER_COLLECTION = 256 << 20;
  private static final AtomicLong CREATED_BYTES = new AtomicLong();

  static {
    NativeLibrary.load();
  }

  final long handle;
  private final boolean isWritable;
  private boolean isClosed;

  private Mapping(long handle, boolean isWritable) {
    this.handle = handle;
    this.isWritable = isWritable;
    Endpoint.CLEANER.register(this, () -> dispose(handle));
  }

  /** Creates a zeroed segment of at least so many bytes, which goes with its last attachment. */
  public static Mapping create(long bytes) {
    // Without System V only the collector frees a closed segment, and the heap may never need it.
    if (!NativeLibrary.hasProcesses() && CREATED_BYTES.addAndGet(bytes) > BYTES_PER_COLLECTION) {
      CREATED_BYTES.set(0);
      System.gc();
    }
    return new Mapping(createSegment(Math.max(1, bytes)), true);
  }

  /** Attaches the segment that another rank has created. */
  public static Mapping attach(int id) {
    return new Mapping(attachSegment(id), true);
  }

  /** Shares the attachment that {@code SysV.shmat} has made at an address. */
  public static Mapping ofAttachment(long address, boolean isWritable) {
    return new Mapping(holdAttachment(address), isWritable);
  }

  /** Returns the id by which other ranks attach the segment. */
  public int id() {
    return id(handle);
  }

  /** Returns a buffer in the machine's byte order, over bytes that lie within the segment. */
  public ByteBuffer view(long offset, int bytes) {
    ByteBuffer view = view(handle, offset, bytes);
    // Every buffer that is derived from this one refers to it.
    Endpoint.CLEANER.register(view, () -> Reference.reachabilityFence(this));
    return (isWritable ? view : view.asReadOnlyBuffer()).order(ByteOrder.nativeOrder());
  }

  /** Detaches the segment. Closing again does nothing. */
  public synchronized void close() {
    if (!isClosed) {
      isClosed = true;
      retire(handle);
    }
  }

  private static native long createSegment(long bytes);

  private static native long attachSegment(int id);

  private static native long holdAttachment(long address);

  private static native void dispose(long handle);

  // These are instance methods so that the mapping stays reachable during the call.

  private native int id(long handle);

  private native ByteBuffer view(long handle, long offset, int bytes);

  private native void retire(long handle);
}
