package sysvdev;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Objects;
import sysvdev.engine.Mapping;

/**
 * Memory that processes share. Any number of threads may use it, and close it, at once. Offsets
 * count bytes, and numbers are in the machine's byte order.
 *
 * <p>A <em>view</em> is a direct buffer over the memory, of less than 2 GiB. After {@link #close}
 * it is harmless: it no longer shows or changes what other processes see.
 *
 * <p>The methods for one {@code int}, {@code long} or {@code double} are atomic and ordered like a
 * volatile field, so a {@link #putInt} publishes earlier writes, also those through a view.
 *
 * <p>A method throws {@link IndexOutOfBoundsException} outside the memory, {@link
 * IllegalArgumentException} if a number's offset is not a multiple of its size, and {@link
 * IllegalStateException} after {@link #close} or when it writes to a read-only attachment.
 */
public abstract class AbstractMemory implements AutoCloseable {
  /** A chunk is a view that starts at a multiple of 1 GiB, and reaches as far as it can. */
  private static final int CHUNK_SHIFT = 30;

  private final String name;
  private final long size;
  private Mapping mapping;

  /** Null before the first access, and after closing. */
  private volatile ByteBuffer[] chunks;

  private boolean isClosed;

  /** Creates memory of so many bytes, which errors call by the given name. */
  protected AbstractMemory(String name, long size) {
    this.name = name;
    this.size = size;
  }

  /** Gives the memory itself. It is called at most once, and closing closes its result. */
  protected abstract Mapping map();

  /** Frees whatever else there is. It is called once. */
  protected abstract void release();

  /** Returns the size in bytes. */
  public final long size() {
    return size;
  }

  /** Returns a view of the whole memory as bytes. */
  public final ByteBuffer bytes() {
    return bytes(0, countOf("bytes", 1));
  }

  /** Returns a view of {@code count} bytes, the first at {@code offset}. */
  public final ByteBuffer bytes(long offset, int count) {
    return view(offset, count, 1);
  }

  /** Returns a view of the whole memory as doubles. */
  public final DoubleBuffer doubles() {
    return doubles(0, countOf("doubles", Double.BYTES));
  }

  /** Returns a view of {@code count} doubles, the first at {@code offset} bytes. */
  public final DoubleBuffer doubles(long offset, int count) {
    return view(offset, count, Double.BYTES).asDoubleBuffer();
  }

  /** Returns a view of the whole memory as floats. */
  public final FloatBuffer floats() {
    return floats(0, countOf("floats", Float.BYTES));
  }

  /** Returns a view of {@code count} floats, the first at {@code offset} bytes. */
  public final FloatBuffer floats(long offset, int count) {
    return view(offset, count, Float.BYTES).asFloatBuffer();
  }

  /** Returns a view of the whole memory as longs. */
  public final LongBuffer longs() {
    return longs(0, countOf("longs", Long.BYTES));
  }

  /** Returns a view of {@code count} longs, the first at {@code offset} bytes. */
  public final LongBuffer longs(long offset, int count) {
    return view(offset, count, Long.BYTES).asLongBuffer();
  }

  /** Returns a view of the whole memory as ints. */
  public final IntBuffer ints() {
    return ints(0, countOf("ints", Integer.BYTES));
  }

  /** Returns a view of {@code count} ints, the first at {@code offset} bytes. */
  public final IntBuffer ints(long offset, int count) {
    return view(offset, count, Integer.BYTES).asIntBuffer();
  }

  /** Returns a view of the whole memory as shorts. */
  public final ShortBuffer shorts() {
    return shorts(0, countOf("shorts", Short.BYTES));
  }

  /** Returns a view of {@code count} shorts, the first at {@code offset} bytes. */
  public final ShortBuffer shorts(long offset, int count) {
    return view(offset, count, Short.BYTES).asShortBuffer();
  }

  /** Returns a view of the whole memory as chars. */
  public final CharBuffer chars() {
    return chars(0, countOf("chars", Character.BYTES));
  }

  /** Returns a view of {@code count} chars, the first at {@code offset} bytes. */
  public final CharBuffer chars(long offset, int count) {
    return view(offset, count, Character.BYTES).asCharBuffer();
  }

  /** Reads the {@code int} at an offset. */
  public final int getInt(long offset) {
    return (int) Atomic.INTS.getVolatile(chunk(offset, Integer.BYTES), indexOf(offset));
  }

  /** Writes the {@code int} at an offset. */
  public final void putInt(long offset, int value) {
    Atomic.INTS.setVolatile(writable(chunk(offset, Integer.BYTES)), indexOf(offset), value);
  }

  /** Adds to the {@code int} at an offset, and returns what it held before. */
  public final int getAndAddInt(long offset, int delta) {
    ByteBuffer chunk = writable(chunk(offset, Integer.BYTES));
    return (int) Atomic.INTS.getAndAdd(chunk, indexOf(offset), delta);
  }

  /** Writes the {@code int} at an offset, and returns what it held before. */
  public final int getAndSetInt(long offset, int value) {
    ByteBuffer chunk = writable(chunk(offset, Integer.BYTES));
    return (int) Atomic.INTS.getAndSet(chunk, indexOf(offset), value);
  }

  /** Replaces the {@code int} at an offset if it holds {@code expected}, and says if it did. */
  public final boolean compareAndSetInt(long offset, int expected, int value) {
    ByteBuffer chunk = writable(chunk(offset, Integer.BYTES));
    return Atomic.INTS.compareAndSet(chunk, indexOf(offset), expected, value);
  }

  /** Reads the {@code long} at an offset. */
  public final long getLong(long offset) {
    return (long) Atomic.LONGS.getVolatile(chunk(offset, Long.BYTES), indexOf(offset));
  }

  /** Writes the {@code long} at an offset. */
  public final void putLong(long offset, long value) {
    Atomic.LONGS.setVolatile(writable(chunk(offset, Long.BYTES)), indexOf(offset), value);
  }

  /** Adds to the {@code long} at an offset, and returns what it held before. */
  public final long getAndAddLong(long offset, long delta) {
    ByteBuffer chunk = writable(chunk(offset, Long.BYTES));
    return (long) Atomic.LONGS.getAndAdd(chunk, indexOf(offset), delta);
  }

  /** Writes the {@code long} at an offset, and returns what it held before. */
  public final long getAndSetLong(long offset, long value) {
    ByteBuffer chunk = writable(chunk(offset, Long.BYTES));
    return (long) Atomic.LONGS.getAndSet(chunk, indexOf(offset), value);
  }

  /** Replaces the {@code long} at an offset if it holds {@code expected}, and says if it did. */
  public final boolean compareAndSetLong(long offset, long expected, long value) {
    ByteBuffer chunk = writable(chunk(offset, Long.BYTES));
    return Atomic.LONGS.compareAndSet(chunk, indexOf(offset), expected, value);
  }

  /** Reads the {@code double} at an offset. */
  public final double getDouble(long offset) {
    return Double.longBitsToDouble(getLong(offset));
  }

  /** Writes the {@code double} at an offset. */
  public final void putDouble(long offset, double value) {
    putLong(offset, Double.doubleToRawLongBits(value));
  }

  /** Adds to the {@code double} at an offset, and returns what it held before. */
  public final double getAndAddDouble(long offset, double delta) {
    while (true) {
      long bits = getLong(offset);
      double before = Double.longBitsToDouble(bits);
      if (compareAndSetLong(offset, bits, Double.doubleToRawLongBits(before + delta))) {
        return before;
      }
    }
  }

  /** Copies {@code length} bytes from an offset into {@code target}, from {@code start} on. */
  public final void read(long offset, byte[] target, int start, int length) {
    Objects.checkFromIndexSize(start, length, target.length);
    bytes(offset, length).get(target, start, length);
    // A close meanwhile has left zeros in the array.
    VarHandle.acquireFence();
    chunks();
  }

  /** Copies {@code length} bytes of {@code source}, from {@code start} on, to an offset. */
  public final void write(long offset, byte[] source, int start, int length) {
    Objects.checkFromIndexSize(start, length, source.length);
    writable(bytes(offset, length)).put(source, start, length);
  }

  /** Gives up the caller's part in the memory, and waits for nobody. Closing again does nothing. */
  @Override
  public final synchronized void close() {
    if (!isClosed) {
      isClosed = true;
      chunks = null;
      if (mapping != null) {
        mapping.close();
      }
      release();
    }
  }

  private int countOf(String values, int width) {
    if (size > Integer.MAX_VALUE) {
      throw new IllegalStateException(
          "the " + name + " has " + size + " bytes, and a view holds less than 2 GiB;"
              + " view it in parts with " + values + "(offset, count)");
    }
    return (int) size / width;
  }

  private ByteBuffer view(long offset, int count, int width) {
    long bytes = (long) count * width;
    check(offset, bytes, width);
    if (bytes > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "the view would have " + bytes + " bytes, but holds less than 2 GiB; view less at once");
    }
    ByteBuffer chunk = chunks()[(int) (offset >> CHUNK_SHIFT)];
    return indexOf(offset) + bytes <= chunk.capacity()
        ? chunk.slice(indexOf(offset), (int) bytes).order(ByteOrder.nativeOrder())
        : mapping.view(offset, (int) bytes);
  }

  private ByteBuffer chunk(long offset, int width) {
    check(offset, width, width);
    return chunks()[(int) (offset >> CHUNK_SHIFT)];
  }

  private static int indexOf(long offset) {
    return (int) offset & (1 << CHUNK_SHIFT) - 1;
  }

  private void check(long offset, long bytes, int width) {
    if ((offset | bytes) < 0 || offset > size - bytes) {
      throw new IndexOutOfBoundsException(
          bytes + " bytes at offset " + offset + " are outside the " + name + " of " + size
              + " bytes");
    }
    if ((offset & width - 1) != 0) {
      throw new IllegalArgumentException(
          "offset " + offset + " is not a multiple of " + width + "; offsets count bytes");
    }
  }

  private ByteBuffer writable(ByteBuffer view) {
    if (view.isReadOnly()) {
      throw new IllegalStateException("the " + name + " is attached read-only");
    }
    return view;
  }

  private ByteBuffer[] chunks() {
    ByteBuffer[] known = chunks;
    return known != null ? known : mapOnce();
  }

  private synchronized ByteBuffer[] mapOnce() {
    if (isClosed) {
      throw new IllegalStateException("the " + name + " is closed");
    }
    if (chunks == null) {
      mapping = mapping == null ? map() : mapping;
      ByteBuffer[] made = new ByteBuffer[(int) (size >> CHUNK_SHIFT) + 1];
      for (int i = 0; i < made.length; i++) {
        long start = (long) i << CHUNK_SHIFT;
        made[i] = mapping.view(start, (int) Math.min(size - start, Integer.MAX_VALUE));
      }
      chunks = made;
    }
    return chunks;
  }

  /** Apart, since making these takes milliseconds that a job's start should not pay. */
  private static final class Atomic {
    static final VarHandle INTS =
        MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());
    static final VarHandle LONGS =
        MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());
  }
}
