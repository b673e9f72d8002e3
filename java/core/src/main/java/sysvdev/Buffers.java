package sysvdev;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Checks a caller's buffer and describes it to the native library, which trusts the description.
 * That is a base, a start and a length in bytes, a form, and the layout's plan.
 */
final class Buffers {
  /** A form is the element's code plus these flags; with neither of the first two, an array. */
  static final int DIRECT = 1 << 4;

  /** There is no base, and no byte is touched. */
  static final int EMPTY = 1 << 5;

  static final int SWAPPED = 1 << 6;

  /** The base is the byte array of a heap ByteBuffer. */
  static final int WRAPPED = 1 << 7;

  /** The longest message; the native library has the same limit. */
  static final long MAX_BYTES = (1L << 36) - 1;

  private Buffers() {}

  /** Checks that the items lie inside the buffer, and returns its form. */
  static int check(Object buffer, long offset, long count, Layout layout, boolean written) {
    Element element = layout.element;
    if (buffer != null && buffer.getClass() == element.arrayClass) {
      checkRange(Array.getLength(buffer), offset, count, layout);
      return element.ordinal();
    }
    return checkOther(buffer, offset, count, layout, written);
  }

  private static int checkOther(
      Object buffer, long offset, long count, Layout layout, boolean written) {
    Element element = layout.element;
    if (buffer instanceof ByteBuffer bytes) {
      checkRange(bytes.capacity() >> element.shift, offset, count, layout);
      if (bytes.isReadOnly() && (written || !bytes.isDirect())) {
        throw new MessagingException("the ByteBuffer is read-only; pass a writable one");
      }
      checkOpen(bytes);
      boolean swapped = element.shift > 0 && bytes.order() != ByteOrder.nativeOrder();
      return element.ordinal() | (bytes.isDirect() ? DIRECT : WRAPPED) | (swapped ? SWAPPED : 0);
    }
    if (count == 0 && buffer == null || count >= 0 && layout.size == 0) {
      return element.ordinal() | EMPTY;
    }
    String wanted = element.arrayClass.getSimpleName();
    String found = buffer == null ? "null" : "of type " + buffer.getClass().getSimpleName();
    String remedy;
    if (buffer instanceof Object[]) {
      remedy = "pass one row or a flat " + wanted + ", or send the array's elements as MPI.OBJECT";
    } else if (buffer != null && buffer.getClass().isArray()) {
      remedy = "pass the datatype that matches the array";
    } else if (buffer instanceof Buffer) {
      remedy = "pass its array, or the ByteBuffer that it is a view of";
    } else {
      remedy = "pass an array, even for a single value";
    }
    throw new MessagingException(
        "the buffer is " + found + ", but datatype " + element + " needs " + wanted + "; "
            + remedy);
  }

  /** JNI gives the address of a buffer even after its Arena has freed the memory. */
  private static void checkOpen(ByteBuffer bytes) {
    try {
      if (bytes.capacity() > 0) {
        (bytes.limit() > 0 ? bytes : bytes.duplicate().clear()).get(0);
      }
    } catch (IllegalStateException e) {
      throw new MessagingException("the ByteBuffer's Arena is closed; close it after the call");
    }
  }

  static void checkRange(int length, long offset, long count, Layout layout) {
    if (count < 0 || count > Integer.MAX_VALUE) {
      throw new MessagingException(
          "the count is " + count + "; pass a count from 0 to " + Integer.MAX_VALUE);
    }
    long reach = (count - 1) * layout.extent;
    long first = offset + layout.low + Math.min(0, reach);
    long end = offset + layout.high + Math.max(0, reach);
    boolean empty = count == 0 || layout.size == 0;
    if (empty ? offset < 0 : first < 0 || end > length || offset != (int) offset) {
      throw outside(length, offset, count, first, end);
    }
    if (count * layout.size > MAX_BYTES >> layout.element.shift) {
      throw new MessagingException(
          "the message has " + count * layout.size + " elements, past the limit of 64 GiB;"
              + " send it in parts");
    }
  }

  private static MessagingException outside(
      int length, long offset, long count, long first, long end) {
    if (offset < 0) {
      return new MessagingException("the offset is " + offset + "; pass an offset of 0 or more");
    }
    return new MessagingException(
        "offset " + offset + " and count " + count + " cover elements " + first + " to "
            + (end - 1) + ", but the buffer has " + length
            + "; pass a larger buffer, or a smaller offset or count");
  }

  static Object base(Object buffer) {
    return buffer instanceof ByteBuffer bytes && bytes.hasArray() ? bytes.array() : buffer;
  }

  /** Where the first item's origin lies in the base, or with no plan its first element. */
  static long start(Object buffer, long offset, Layout layout) {
    long start = (layout.plan == null ? offset + layout.low : offset) << layout.element.shift;
    return buffer instanceof ByteBuffer bytes && bytes.hasArray()
        ? start + bytes.arrayOffset()
        : start;
  }

  static long bytes(long count, Layout layout) {
    return count * layout.itemBytes;
  }
}
