package sysvdev.engine;

import static sysvdev.engine.Protocol.FIRST_RESULT;
import static sysvdev.engine.Protocol.PAYLOAD_BYTES;
import static sysvdev.engine.Protocol.RESULT_BYTES;
import static sysvdev.engine.Protocol.RESULT_PAYLOAD_OFFSET;

import java.lang.reflect.Array;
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

  /** Tells whether the items are adjacent elements inside a fitting array, and few enough. */
  static boolean fits(Object buffer, int offset, long count, Layout layout, int mostBytes) {
    return buffer != null
        && buffer.getClass() == layout.stagedArray
        && (offset | count) >= 0
        && count * layout.itemBytes <= mostBytes
        && offset + count * layout.size <= Array.getLength(buffer);
  }

  long word(int result, int word) {
    return longs.get((FIRST_RESULT + result * RESULT_BYTES) / Long.BYTES + word);
  }

  void setWord(int result, int word, long value) {
    longs.put((FIRST_RESULT + result * RESULT_BYTES) / Long.BYTES + word, value);
  }

  /** Copies the payload to send from an array. */
  void load(Object array, int from, int count) {
    if (count == 1 && array instanceof double[] values) {
      doubles.put(0, values[from]);
    } else if (count == 1 && array instanceof int[] values) {
      ints.put(0, values[from]);
    } else if (count == 1 && array instanceof long[] values) {
      longs.put(0, values[from]);
    } else if (count > 0) {
      loadSeveral(array, from, count);
    }
  }

  private void loadSeveral(Object array, int from, int count) {
    if (array instanceof double[] values) {
      doubles.put(0, values, from, count);
    } else if (array instanceof int[] values) {
      ints.put(0, values, from, count);
    } else if (array instanceof long[] values) {
      longs.put(0, values, from, count);
    } else if (array instanceof byte[] values) {
      bytes.put(0, values, from, count);
    } else if (array instanceof float[] values) {
      floats.put(0, values, from, count);
    } else if (array instanceof char[] values) {
      chars.put(0, values, from, count);
    } else if (array instanceof short[] values) {
      shorts.put(0, values, from, count);
    } else {
      for (int i = 0; i < count; i++) {
        bytes.put(i, (byte) (((boolean[]) array)[from + i] ? 1 : 0));
      }
    }
  }

  /** Copies a result's payload into an array. */
  void store(int result, Object array, int to, int count) {
    int at = FIRST_RESULT + result * RESULT_BYTES + RESULT_PAYLOAD_OFFSET;
    if (count == 1 && array instanceof double[] values) {
      values[to] = doubles.get(at >> 3);
    } else if (count == 1 && array instanceof int[] values) {
      values[to] = ints.get(at >> 2);
    } else if (count == 1 && array instanceof long[] values) {
      values[to] = longs.get(at >> 3);
    } else if (count > 0) {
      storeSeveral(at, array, to, count);
    }
  }

  private void storeSeveral(int at, Object array, int to, int count) {
    if (array instanceof double[] values) {
      doubles.get(at >> 3, values, to, count);
    } else if (array instanceof int[] values) {
      ints.get(at >> 2, values, to, count);
    } else if (array instanceof long[] values) {
      longs.get(at >> 3, values, to, count);
    } else if (array instanceof byte[] values) {
      bytes.get(at, values, to, count);
    } else if (array instanceof float[] values) {
      floats.get(at >> 2, values, to, count);
    } else if (array instanceof char[] values) {
      chars.get(at >> 1, values, to, count);
    } else if (array instanceof short[] values) {
      shorts.get(at >> 1, values, to, count);
    } else {
      for (int i = 0; i < count; i++) {
        ((boolean[]) array)[to + i] = bytes.get(at + i) != 0;
      }
    }
  }

  private static native long addressOf(ByteBuffer direct);
}
