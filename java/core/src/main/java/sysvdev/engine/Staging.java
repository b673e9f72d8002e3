package sysvdev.engine;

import static sysvdev.engine.Protocol.BOUNDS_BYTES;
import static sysvdev.engine.Protocol.FIRST_RESULT;
import static sysvdev.engine.Protocol.PAYLOAD_BYTES;
import static sysvdev.engine.Protocol.RESULT_BYTES;
import static sysvdev.engine.Protocol.RESULT_PAYLOAD_OFFSET;
import static sysvdev.engine.Protocol.SHAPE_BLOCKS_SHIFT;
import static sysvdev.engine.Protocol.SHAPE_BYTES_SHIFT;
import static sysvdev.engine.Protocol.SHAPE_UNEVEN;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * A thread's native memory for the arguments and results of its calls. Short payloads cross JNI
 * here too, since copying them costs less than pinning their array.
 * {@link Protocol} gives the layout.
 */
final class Staging extends NativeViews {
  static final int RESULTS = 32;

  private static final int LINE_BYTES = 64;

  /** Null in a virtual thread, which borrows one of the spares for each native call. */
  private static final ThreadLocal<Staging> OF_THREAD =
      new ThreadLocal<>() {
        @Override
        protected Staging initialValue() {
          return isVirtual(Thread.currentThread()) ? null : new Staging(Thread.currentThread());
        }
      };

  private static final Deque<Staging> SPARES = new ArrayDeque<>();
  private static final int VIRTUAL_THREADS_VERSION = 19;

  /** The address of the first result. */
  final long address = origin + FIRST_RESULT;

  final Thread owner;
  final Envelope envelope = new Envelope();

  private Staging(Thread owner) {
    super(
        ByteBuffer.allocateDirect(FIRST_RESULT + RESULT_PAYLOAD_OFFSET + PAYLOAD_BYTES + LINE_BYTES)
            .alignedSlice(LINE_BYTES));
    this.owner = owner;
  }

  /** Returns the calling thread's, or null if that is virtual. */
  static Staging get() {
    return OF_THREAD.get();
  }

  static Staging borrow() {
    synchronized (SPARES) {
      return SPARES.isEmpty() ? new Staging(null) : SPARES.pop();
    }
  }

  void giveBack() {
    synchronized (SPARES) {
      SPARES.push(this);
    }
  }

  private static boolean isVirtual(Thread thread) {
    try {
      return Runtime.version().feature() >= VIRTUAL_THREADS_VERSION
          && (Boolean) Thread.class.getMethod("isVirtual").invoke(thread);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** A buffer without blocks is ignored, and stands as one empty block. */
  static int shape(Layout layout, int blocks, int blockBytes) {
    return blocks == 0
        ? 1 << SHAPE_BLOCKS_SHIFT
        : layout.code | blocks << SHAPE_BLOCKS_SHIFT | blockBytes << SHAPE_BYTES_SHIFT;
  }

  /**
   * Returns the shape of blocks as {@link Team#runIfShort} takes them, or 0 unless they all lie in
   * their buffer and fit here. The bounds of uneven ones go to the table at {@code bounds}.
   */
  int measure(
      int bounds, Object buffer, int offset, int count, int[] counts, int[] places,
      Layout layout, int blocks) {
    if (blocks == 0 || counts == null) {
      long length = count * layout.itemBytes;
      return blocks == 0 || length <= PAYLOAD_BYTES && layout.isInRow(buffer, offset, count)
          ? shape(layout, Math.min(blocks, 1), (int) length)
          : 0;
    }
    if (blocks >= BOUNDS_BYTES / Integer.BYTES
        || counts.length < blocks || places != null && places.length < blocks) {
      return 0;
    }
    long items = 0;
    for (int i = 0; i < blocks; i++) {
      long origin = offset + (places == null ? items : places[i]) * layout.extent;
      items += counts[i];
      if (items * layout.itemBytes > PAYLOAD_BYTES || !layout.isInRow(buffer, origin, counts[i])) {
        return 0;
      }
      ints.put(bounds / Integer.BYTES + i + 1, (int) (items * layout.itemBytes));
    }
    return shape(layout, blocks, 0) | SHAPE_UNEVEN;
  }

  /** Copies measured blocks to the payload to send, or else from the payload received. */
  void copyBlocks(
      boolean isSent, Object buffer, int offset, int count, int[] counts, int[] places,
      Layout layout, int blocks) {
    int done = 0;
    for (int i = 0; i < blocks; i++) {
      int first = offset + (places == null ? done : places[i] * (int) layout.extent);
      int elements = (counts == null ? count : counts[i]) * (int) layout.size;
      if (isSent) {
        load(done << layout.shift, buffer, first, elements, layout.shift);
      } else {
        store(done << layout.shift, buffer, first, elements, layout.shift);
      }
      done += elements;
    }
  }

  long word(int result, int word) {
    return longs.get((FIRST_RESULT + result * RESULT_BYTES) / Long.BYTES + word);
  }

  void setWord(int result, int word, long value) {
    longs.put((FIRST_RESULT + result * RESULT_BYTES) / Long.BYTES + word, value);
  }

  /** Copies into a buffer from so many bytes past the start of the first result's payload. */
  void store(int from, Object buffer, int to, int count, int shift) {
    storeFrom(FIRST_RESULT + RESULT_PAYLOAD_OFFSET + from, buffer, to, count, shift);
  }

  /**
   * Stores an untyped message that may end inside one of the buffer's own elements, whose other
   * bytes then stay as they are.
   */
  void storeUntyped(int from, Object buffer, int to, int length) {
    Element own = buffer instanceof Buffer nio
        ? NioBuffers.elementOf(nio)
        : Element.ofArray(buffer.getClass());
    int width = 1 << own.shift;
    int part = length & width - 1;
    if (part > 0) {
      load(0, buffer, to + length - part, width, 0);
      bytes.put(FIRST_RESULT + RESULT_PAYLOAD_OFFSET + from + length, bytes, part, width - part);
    }
    store(from, buffer, to, length + width - 1 & -width, 0);
  }

  /** Copies from an array to another buffer, by way of the first result's payload. */
  void relay(Object array, int from, Object buffer, int to, int count, int shift) {
    load(FIRST_RESULT + RESULT_PAYLOAD_OFFSET, array, from, count, shift);
    store(0, buffer, to, count, shift);
  }
}
