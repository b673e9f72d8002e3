package sysvdev.codec;

import java.io.OutputStream;
import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import sysvdev.engine.MessagingException;

/** A growing run of bytes in native order. Closing a borrowed one returns it to its thread. */
public final class Bytes extends OutputStream {
  private static final int MAX_SIZE = Integer.MAX_VALUE - 8;

  /** The most that a thread keeps between messages, and then only while memory is plentiful. */
  private static final int MAX_KEPT = 32 << 20;

  private static final ThreadLocal<SoftReference<Bytes>> SPARE = new ThreadLocal<>();

  private ByteBuffer buffer;
  private boolean lent;

  /** Creates an empty run. */
  public Bytes() {
    this(new byte[256], 0);
  }

  /** Takes over the start of an array. */
  public Bytes(byte[] array, int size) {
    buffer = view(array, size, array.length);
  }

  /** Returns the calling thread's spare run, empty, or a new one if that is in use. */
  public static Bytes borrow() {
    SoftReference<Bytes> reference = SPARE.get();
    Bytes spare = reference == null ? null : reference.get();
    if (spare == null) {
      spare = new Bytes();
      SPARE.set(new SoftReference<>(spare));
    } else if (spare.lent) {
      return new Bytes();
    }
    spare.lent = true;
    return spare;
  }

  /** Returns a buffer in native order with the given position and limit. */
  public static ByteBuffer view(byte[] array, int position, int limit) {
    return ByteBuffer.wrap(array, position, limit - position).order(ByteOrder.nativeOrder());
  }

  /** Returns a length as an int, or throws if no array can be that long. */
  public static int checkSize(long size) {
    if (size > MAX_SIZE) {
      throw new MessagingException(
          "the data takes " + size + " bytes, past the limit of 2 GiB for objects, packed data"
              + " and user operations; pass it in parts");
    }
    return (int) size;
  }

  /** Returns the array that holds the bytes until the run next grows. */
  public byte[] array() {
    return buffer.array();
  }

  /** Returns the number of bytes. */
  public int size() {
    return buffer.position();
  }

  /** Cuts the run short, or lengthens it over bytes that {@link #room} made room for. */
  public void resize(int size) {
    buffer.position(size);
  }

  /** Makes room for more bytes, and returns the buffer to put them in. */
  public ByteBuffer room(long more) {
    if (more > buffer.remaining()) {
      int needed = checkSize(size() + more);
      int capacity = (int) Math.max(needed, Math.min(MAX_SIZE, 2L * buffer.capacity()));
      buffer = view(new byte[capacity], 0, capacity).put(buffer.flip());
    }
    return buffer;
  }

  /** Empties the run and keeps the given array for it, if that is the longer one. */
  public void recycle(byte[] array) {
    buffer = array.length > buffer.capacity() ? view(array, 0, array.length) : buffer.clear();
  }

  @Override
  public void write(int value) {
    room(1).put((byte) value);
  }

  @Override
  public void write(byte[] source, int from, int length) {
    room(length).put(source, from, length);
  }

  @Override
  public void close() {
    if (lent && buffer.capacity() > MAX_KEPT) {
      SPARE.remove();
    }
    buffer.clear();
    lent = false;
  }
}
