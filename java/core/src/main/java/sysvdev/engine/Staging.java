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
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * A thread's native memory for the arguments and results of its calls. Short payloads cross JNI
 * here too, since copying them costs less than pinning their array.
 * {@link Protocol} gives the layout.
 */
final class Staging {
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

  private final ByteBuffer bytes =
      ByteBuffer.allocateDirect(FIRST_RESULT + RESULT_PAYLOAD_OFFSET + PAYLOAD_BYTES + LINE_BYTES)
          .alignedSlice(LINE_BYTES)
          .order(ByteOrder.nativeOrder());
  private final CharBuffer chars = bytes.asCharBuffer();
  private final ShortBuffer shorts = bytes.asShortBuffer();
  private final IntBuffer ints = bytes.asIntBuffer();
  private final LongBuffer longs = bytes.asLongBuffer();
  private final FloatBuffer floats = bytes.asFloatBuffer();
  private final DoubleBuffer doubles = bytes.asDoubleBuffer();

  /** The address of the first result. */
  final long address = addressOf(bytes) + FIRST_RESULT;

  final Thread owner;
  final Envelope envelope = new Envelope();

  private Staging(Thread owner) {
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

  /**
   * Copies from a buffer to the payload to send, from one of its bytes on. {@code from} and {@code
   * count} are in units of {@code 1 << shift} bytes, which are no wider than a typed buffer's own.
   */
  void load(int at, Object buffer, int from, int count, int shift) {
    int length = count << shift;
    if (length == Double.BYTES && buffer instanceof double[] values) {
      doubles.put(at >> 3, values[from >> 3 - shift]);
    } else if (length == Integer.BYTES && buffer instanceof int[] values) {
      ints.put(at >> 2, values[from >> 2 - shift]);
    } else if (length == Long.BYTES && buffer instanceof long[] values) {
      longs.put(at >> 3, values[from >> 3 - shift]);
    } else if (length > 0) {
      loadSeveral(at, buffer, from, length, shift);
    }
  }

  private void loadSeveral(int at, Object buffer, int from, int length, int shift) {
    if (buffer instanceof double[] values) {
      doubles.put(at >> 3, values, from >> 3 - shift, length >> 3);
    } else if (buffer instanceof int[] values) {
      ints.put(at >> 2, values, from >> 2 - shift, length >> 2);
    } else if (buffer instanceof long[] values) {
      longs.put(at >> 3, values, from >> 3 - shift, length >> 3);
    } else if (buffer instanceof byte[] values) {
      bytes.put(at, values, from, length);
    } else if (buffer instanceof Buffer nio) {
      loadNio(at, NioBuffers.whole(nio), from, length, shift);
    } else if (buffer instanceof float[] values) {
      floats.put(at >> 2, values, from >> 2 - shift, length >> 2);
    } else if (buffer instanceof char[] values) {
      chars.put(at >> 1, values, from >> 1 - shift, length >> 1);
    } else if (buffer instanceof short[] values) {
      shorts.put(at >> 1, values, from >> 1 - shift, length >> 1);
    } else {
      for (int i = 0; i < length; i++) {
        bytes.put(at + i, (byte) (((boolean[]) buffer)[from + i] ? 1 : 0));
      }
    }
  }

  private void loadNio(int at, Buffer buffer, int from, int length, int shift) {
    if (buffer instanceof ByteBuffer values) {
      bytes.put(at, values, from << shift, length);
    } else if (buffer instanceof DoubleBuffer values) {
      doubles.put(at >> 3, values, from >> 3 - shift, length >> 3);
    } else if (buffer instanceof IntBuffer values) {
      ints.put(at >> 2, values, from >> 2 - shift, length >> 2);
    } else if (buffer instanceof LongBuffer values) {
      longs.put(at >> 3, values, from >> 3 - shift, length >> 3);
    } else if (buffer instanceof FloatBuffer values) {
      floats.put(at >> 2, values, from >> 2 - shift, length >> 2);
    } else if (buffer instanceof ShortBuffer values) {
      shorts.put(at >> 1, values, from >> 1 - shift, length >> 1);
    } else {
      chars.put(at >> 1, (CharBuffer) buffer, from >> 1 - shift, length >> 1);
    }
  }

  /** Copies into a buffer from so many bytes past the start of the first result's payload. */
  void store(int from, Object buffer, int to, int count, int shift) {
    int at = FIRST_RESULT + RESULT_PAYLOAD_OFFSET + from;
    int length = count << shift;
    if (length == Double.BYTES && buffer instanceof double[] values) {
      values[to >> 3 - shift] = doubles.get(at >> 3);
    } else if (length == Integer.BYTES && buffer instanceof int[] values) {
      values[to >> 2 - shift] = ints.get(at >> 2);
    } else if (length == Long.BYTES && buffer instanceof long[] values) {
      values[to >> 3 - shift] = longs.get(at >> 3);
    } else if (length > 0) {
      storeSeveral(at, buffer, to, length, shift);
    }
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

  private void storeSeveral(int at, Object buffer, int to, int length, int shift) {
    if (buffer instanceof double[] values) {
      doubles.get(at >> 3, values, to >> 3 - shift, length >> 3);
    } else if (buffer instanceof int[] values) {
      ints.get(at >> 2, values, to >> 2 - shift, length >> 2);
    } else if (buffer instanceof long[] values) {
      longs.get(at >> 3, values, to >> 3 - shift, length >> 3);
    } else if (buffer instanceof byte[] values) {
      bytes.get(at, values, to, length);
    } else if (buffer instanceof Buffer nio) {
      try {
        storeNio(at, NioBuffers.whole(nio), to, length, shift);
      } catch (IllegalStateException e) {
        throw NioBuffers.closedArena();
      }
    } else if (buffer instanceof float[] values) {
      floats.get(at >> 2, values, to >> 2 - shift, length >> 2);
    } else if (buffer instanceof char[] values) {
      chars.get(at >> 1, values, to >> 1 - shift, length >> 1);
    } else if (buffer instanceof short[] values) {
      shorts.get(at >> 1, values, to >> 1 - shift, length >> 1);
    } else {
      for (int i = 0; i < length; i++) {
        ((boolean[]) buffer)[to + i] = bytes.get(at + i) != 0;
      }
    }
  }

  private void storeNio(int at, Buffer buffer, int to, int length, int shift) {
    if (buffer instanceof ByteBuffer values) {
      values.put(to << shift, bytes, at, length);
    } else if (buffer instanceof DoubleBuffer values) {
      values.put(to >> 3 - shift, doubles, at >> 3, length >> 3);
    } else if (buffer instanceof IntBuffer values) {
      values.put(to >> 2 - shift, ints, at >> 2, length >> 2);
    } else if (buffer instanceof LongBuffer values) {
      values.put(to >> 3 - shift, longs, at >> 3, length >> 3);
    } else if (buffer instanceof FloatBuffer values) {
      values.put(to >> 2 - shift, floats, at >> 2, length >> 2);
    } else if (buffer instanceof ShortBuffer values) {
      values.put(to >> 1 - shift, shorts, at >> 1, length >> 1);
    } else {
      ((CharBuffer) buffer).put(to >> 1 - shift, chars, at >> 1, length >> 1);
    }
  }

  /** Copies from an array to another buffer, by way of the first result's payload. */
  void relay(Object array, int from, Object buffer, int to, int count, int shift) {
    load(FIRST_RESULT + RESULT_PAYLOAD_OFFSET, array, from, count, shift);
    store(0, buffer, to, count, shift);
  }

  private static native long addressOf(ByteBuffer direct);
}
