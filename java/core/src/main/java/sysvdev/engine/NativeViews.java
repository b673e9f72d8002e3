package sysvdev.engine;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;

/** Native memory as each primitive, and the copies between it and a buffer of any element. */
class NativeViews {
  /** Views of the address space start this far apart, and reach nearly twice as far. */
  private static final long SPACING = 1 << 30;

  private static volatile NativeViews[] ofAddressSpace = {};

  /** The address of the first byte. */
  final long origin;

  final ByteBuffer bytes;
  final IntBuffer ints;
  final LongBuffer longs;
  private final CharBuffer chars;
  private final ShortBuffer shorts;
  private final FloatBuffer floats;
  private final DoubleBuffer doubles;

  NativeViews(ByteBuffer direct) {
    origin = addressOf(direct);
    bytes = direct.order(ByteOrder.nativeOrder());
    ints = bytes.asIntBuffer();
    longs = bytes.asLongBuffer();
    chars = bytes.asCharBuffer();
    shorts = bytes.asShortBuffer();
    floats = bytes.asFloatBuffer();
    doubles = bytes.asDoubleBuffer();
  }

  /**
   * Returns views in which an element of {@code width} bytes starts at an address. They are kept,
   * so that a copy allocates nothing. Touch only bytes that the native library has named.
   */
  static NativeViews around(long address, int width) {
    long origin = address & (-SPACING | width - 1);
    NativeViews[] known = ofAddressSpace;
    for (NativeViews views : known) {
      if (views.origin == origin) {
        return views;
      }
    }
    // Views that another thread adds meanwhile are lost, and made again.
    NativeViews[] more = Arrays.copyOf(known, known.length + 1);
    more[known.length] = new NativeViews(wrap(origin, Integer.MAX_VALUE));
    ofAddressSpace = more;
    return more[known.length];
  }

  /**
   * Copies from a buffer to this memory, from its byte {@code at} on. {@code from} and {@code
   * count} are in units of {@code 1 << shift} bytes, which are no wider than a typed buffer's own.
   */
  final void load(int at, Object buffer, int from, int count, int shift) {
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
    } else {
      loadOther(at, buffer, from, length, shift);
    }
  }

  /** Apart from the usual cases, so that those are short enough for the compiler to inline. */
  private void loadOther(int at, Object buffer, int from, int length, int shift) {
    if (buffer instanceof float[] values) {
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

  /** Copies into a buffer from byte {@code at} on, in the same units. */
  final void storeFrom(int at, Object buffer, int to, int count, int shift) {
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
    } else {
      storeOther(at, buffer, to, length, shift);
    }
  }

  private void storeOther(int at, Object buffer, int to, int length, int shift) {
    if (buffer instanceof float[] values) {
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

  private static native long addressOf(ByteBuffer direct);

  private static native ByteBuffer wrap(long address, int bytes);
}
