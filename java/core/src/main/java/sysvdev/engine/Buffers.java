package sysvdev.engine;

import static sysvdev.engine.Protocol.DIRECT;
import static sysvdev.engine.Protocol.EMPTY;
import static sysvdev.engine.Protocol.LENGTH_BITS;
import static sysvdev.engine.Protocol.SWAPPED;
import static sysvdev.engine.Protocol.WRAPPED;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Locale;

/**
 * Checks a caller's buffer and describes it to the native library, which trusts the description.
 * That is a base, a start and a length in bytes, a form, and the layout's plan.
 */
final class Buffers {
  /** The longest message. */
  private static final long MAX_BYTES = (1L << LENGTH_BITS) - 1;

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
    throw new MessagingException(
        "the buffer is " + found + ", but datatype " + element + " needs " + wanted + "; "
            + remedyFor(buffer, element));
  }

  private static String remedyFor(Object buffer, Element element) {
    String wanted = element.arrayClass.getSimpleName();
    if (buffer == null) {
      return "allocate the array on this rank too";
    }
    Class<?> type = buffer.getClass();
    if (type.getComponentType() == element.arrayClass) {
      return "pass one row or a flat " + wanted + ", or pass the rows as MPI.OBJECT";
    } else if (buffer instanceof Object[]) {
      return "keep the values in a flat " + wanted + ", or pass this array as MPI.OBJECT";
    } else if (type.isArray()) {
      return "pass the datatype that matches the array, such as MPI."
          + type.getComponentType().getName().toUpperCase(Locale.ROOT);
    } else if (buffer instanceof Buffer) {
      return "pass its array, or the ByteBuffer that it is a view of";
    } else if (type.getName().equals("mpjbuf.Buffer")) {
      return "pass it as MPI.PACKED";
    } else if (buffer instanceof Number || buffer instanceof Boolean
        || buffer instanceof Character) {
      return "pass an array, even for a single value";
    }
    String copy = buffer instanceof String && element == Element.CHAR
        ? "pass its toCharArray()"
        : "copy its values into an array";
    return copy + ", or pass new Object[] {value} as MPI.OBJECT";
  }

  /** JNI gives the address of a buffer even after its Arena has freed the memory. */
  private static void checkOpen(ByteBuffer bytes) {
    try {
      if (bytes.capacity() > 0) {
        upTo(bytes, 1).get(0);
      }
    } catch (IllegalStateException e) {
      throw closedArena();
    }
  }

  static MessagingException closedArena() {
    return new MessagingException("the ByteBuffer's Arena is closed; close it after the call");
  }

  /** Returns the buffer, or a view of it whose limit is at least {@code end}. */
  static ByteBuffer upTo(ByteBuffer bytes, int end) {
    return bytes.limit() >= end ? bytes : bytes.duplicate().clear();
  }

  /** Tells whether the items are in a row in a ByteBuffer that a {@link Staging} can copy. */
  static boolean isInByteBuffer(Object buffer, long offset, long count, Layout layout) {
    if (buffer instanceof ByteBuffer bytes && layout.stagedArray != null && !bytes.isReadOnly()
        && (layout.shift == 0 || bytes.order() == ByteOrder.nativeOrder())
        && (offset | count) >= 0
        && offset + count * layout.size <= bytes.capacity() >> layout.shift) {
      checkOpen(bytes);
      return true;
    }
    return false;
  }

  static native boolean isInArena(ByteBuffer bytes);

  static void checkRange(int length, long offset, long count, Layout layout) {
    if (count < 0 || count > Integer.MAX_VALUE) {
      throw new MessagingException(
          "the count is " + count + "; pass a count from 0 to " + Integer.MAX_VALUE);
    }
    if (count == 0 || layout.size == 0 ? offset < 0 : isOutside(length, offset, count, layout)) {
      throw offset < 0
          ? new MessagingException("the offset is " + offset + "; pass an offset of 0 or more")
          : outside("offset " + offset + " and count " + count, length, offset, count, layout,
              "pass a larger buffer, or a smaller offset or count");
    }
    if (count * layout.size > MAX_BYTES >> layout.element.shift) {
      throw new MessagingException(
          "the message has " + count * layout.size + " elements, past the limit of 64 GiB;"
              + " send it in parts");
    }
  }

  /**
   * Checks equal blocks, one for each rank, in the terms of the call: it gave the count of one. Any
   * other fault is left to {@link #check}.
   */
  static void checkBlocks(Object buffer, int offset, int count, Layout layout, int blocks) {
    int length = length(buffer, layout);
    // More than this fit in no buffer, and would overflow.
    long items = Math.min((long) count * blocks, 1L << Integer.SIZE - 1);
    if (blocks > 1 && length >= 0 && offset >= 0 && count > 0 && layout.size > 0
        && isOutside(length, offset, items, layout)) {
      throw outside(
          "offset " + offset + " and count " + count + " for each of " + blocks + " ranks",
          length, offset, items, layout,
          "a count is for one rank's block, not the total, so pass a smaller count or a buffer"
              + " that holds all " + blocks + " blocks");
    }
  }

  /** Checks one rank's block in a call that gave counts. Any other fault is left likewise. */
  static void checkBlock(Object buffer, long origin, int count, Layout layout, int rank) {
    int length = length(buffer, layout);
    if (length >= 0 && count > 0 && layout.size > 0 && isOutside(length, origin, count, layout)) {
      throw outside(
          "the count " + count + " and the place of rank " + rank + "'s block",
          length, origin, count, layout,
          "pass a buffer that holds every block, or mend that rank's count or displacement");
    }
  }

  /** Returns the number of elements, or -1 if the buffer does not suit the layout. */
  private static int length(Object buffer, Layout layout) {
    Element element = layout.element;
    if (buffer != null && buffer.getClass() == element.arrayClass
        || element == Element.OBJECT && buffer instanceof Object[]) {
      return Array.getLength(buffer);
    }
    return buffer instanceof ByteBuffer bytes ? bytes.capacity() >> element.shift : -1;
  }

  private static long first(long offset, long count, Layout layout) {
    return offset + layout.low + Math.min(0, (count - 1) * layout.extent);
  }

  private static long end(long offset, long count, Layout layout) {
    return offset + layout.high + Math.max(0, (count - 1) * layout.extent);
  }

  private static boolean isOutside(int length, long offset, long count, Layout layout) {
    return first(offset, count, layout) < 0 || end(offset, count, layout) > length
        || offset != (int) offset;
  }

  private static MessagingException outside(
      String arguments, int length, long offset, long count, Layout layout, String remedy) {
    long first = first(offset, count, layout);
    return new MessagingException(
        arguments + " cover elements " + first + " to " + (end(offset, count, layout) - 1)
            + ", but the buffer has " + length + "; "
            + (first < 0 ? "pass a larger offset, or no negative displacement or stride" : remedy));
  }

  static Object base(Object buffer) {
    return buffer instanceof ByteBuffer bytes && bytes.hasArray() ? bytes.array() : buffer;
  }

  /** Where the first item's origin lies in the base, or if it is dense its first element. */
  static long start(Object buffer, long offset, Layout layout) {
    long start = (layout.isScattered ? offset : offset + layout.low) << layout.element.shift;
    return buffer instanceof ByteBuffer bytes && bytes.hasArray()
        ? start + bytes.arrayOffset()
        : start;
  }

  static long bytes(long count, Layout layout) {
    return count * layout.itemBytes;
  }
}
