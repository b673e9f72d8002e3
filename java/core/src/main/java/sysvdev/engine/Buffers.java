package sysvdev.engine;

import static sysvdev.engine.Protocol.DIRECT;
import static sysvdev.engine.Protocol.EMPTY;
import static sysvdev.engine.Protocol.LENGTH_BITS;
import static sysvdev.engine.Protocol.ROWS;
import static sysvdev.engine.Protocol.SWAPPED;
import static sysvdev.engine.Protocol.WIDTH_SHIFT;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Locale;

/**
 * Checks a caller's buffer and describes it to the native library, which trusts the description.
 * That is a base, a start and a length in bytes, a form, and the layout's plan. A matrix
 * must first be replaced by its {@link Rows}, through {@link #resolve}.
 */
final class Buffers {
  /** The longest message. */
  private static final long MAX_BYTES = (1L << LENGTH_BITS) - 1;

  private Buffers() {}

  /** Returns the rows that hold the items if the buffer is a matrix, and otherwise the buffer. */
  static Object resolve(Object buffer, long offset, long count, Layout layout) {
    if (!(buffer instanceof Object[])) {
      return buffer;
    }
    return count <= 0 || layout.size == 0
        ? rowsOf(buffer, 0, 0, layout)
        : rowsOf(buffer, first(offset, count, layout), end(offset, count, layout), layout);
  }

  /** Does the same for uneven blocks, whose counts and displacements must not change afterwards. */
  static Object resolve(Object buffer, int offset, int[] counts, int[] places, Layout layout) {
    long first = Long.MAX_VALUE;
    long end = 0;
    for (int i = 0; i < counts.length; i++) {
      if (counts[i] > 0 && layout.size > 0) {
        long origin = offset + places[i] * layout.extent;
        first = Math.min(first, first(origin, counts[i], layout));
        end = Math.max(end, end(origin, counts[i], layout));
      }
    }
    return rowsOf(buffer, Math.min(first, end), end, layout);
  }

  private static Object rowsOf(Object buffer, long first, long end, Layout layout) {
    Element own = Matrix.elementOf(buffer);
    if (!suits(own, layout) || layout.element == Element.OBJECT) {
      return buffer;
    }
    // Items that are sure to be refused take no rows, and the error tells the whole length.
    return first < 0 || end > MAX_BYTES
        ? Matrix.rows((Object[]) buffer, own, Long.MAX_VALUE, Long.MAX_VALUE)
        : Matrix.rows((Object[]) buffer, own, first << layout.shift, end << layout.shift);
  }

  /** Tells whether arrays of an element, which may be null, suit a layout. */
  private static boolean suits(Element own, Layout layout) {
    return own != null && (own.arrayClass == layout.element.arrayClass || layout.isUntyped);
  }

  /** Checks that the items lie inside the buffer, and returns its form. */
  static int check(Object buffer, long offset, long count, Layout layout, boolean written) {
    if (buffer instanceof Buffer nio) {
      return checkNio(nio, offset, count, layout, written);
    }
    return layout.isInArray(buffer, offset, count)
        ? layout.code
        : checkOther(buffer, offset, count, layout, written);
  }

  private static int checkOther(
      Object buffer, long offset, long count, Layout layout, boolean written) {
    long length = length(buffer, layout);
    if (length >= 0) {
      checkRange(length, offset, count, layout);
      if (written) {
        checkWritable(buffer);
      }
      return buffer instanceof Rows rows ? layout.code | flagsOf(rows) : layout.code;
    }
    if (count == 0 && buffer == null || count >= 0 && layout.size == 0) {
      return layout.code | EMPTY;
    }
    if (layout.isUntyped) {
      checkCount(count);
    }
    throw unsuitable(buffer, layout);
  }

  /** Where there are no offsets, a slice stands for one: a datatype may reach back from it. */
  private static long roomBefore(Object buffer, long offset, Layout layout) {
    return layout.isUntyped && (offset | layout.low | layout.extent) < 0
        && buffer instanceof Buffer nio ? NioBuffers.bytesBefore(nio) : 0;
  }

  private static int checkNio(
      Buffer nio, long offset, long count, Layout layout, boolean written) {
    Element own = NioBuffers.elementOf(nio);
    long length = length(nio, own, layout);
    if (length < 0) {
      return checkOther(nio, offset, count, layout, written);
    }
    long before = roomBefore(nio, offset, layout);
    checkRange(length + before, offset + before, count, layout);
    if (written) {
      checkWritable(nio);
    }
    int form = layout.shift > 0 && NioBuffers.isSwapped(nio) ? layout.code | SWAPPED : layout.code;
    if (!nio.isDirect()) {
      return form;
    }
    NioBuffers.checkOpen(nio);
    return form | DIRECT | own.shift << WIDTH_SHIFT;
  }

  private static int flagsOf(Rows rows) {
    return rows.count > 1 ? ROWS | rows.element.shift << WIDTH_SHIFT
        : rows.count == 0 ? EMPTY : 0;
  }

  static void checkWritable(Object buffer) {
    if (buffer instanceof Buffer nio && nio.isReadOnly()) {
      throw new MessagingException(
          ErrorClass.BUFFER, "the buffer to receive in is read-only; pass a writable one");
    } else if (buffer instanceof Rows rows) {
      rows.checkDistinct();
    }
  }

  private static MessagingException unsuitable(Object buffer, Layout layout) {
    Element element = layout.element;
    String found = buffer == null ? "null" : "of type " + buffer.getClass().getSimpleName();
    String fault = layout.isUntyped
        ? "; pass an array of primitives, an array of such arrays or an NIO buffer"
        : ", but datatype " + element + " needs " + element.arrayClass.getSimpleName() + "; "
            + remedyFor(buffer, element);
    return new MessagingException(ErrorClass.BUFFER, "the buffer is " + found + fault);
  }

  private static String remedyFor(Object buffer, Element element) {
    String wanted = element.arrayClass.getSimpleName();
    if (buffer == null) {
      return "allocate the array on this rank too";
    }
    Class<?> type = buffer.getClass();
    if (Matrix.elementOf(buffer) != null) {
      return "pass the datatype that matches the rows, such as MPI." + Matrix.elementOf(buffer)
          + ", or pass the rows as MPI.OBJECT";
    } else if (buffer instanceof Object[]) {
      return "keep the values in a flat " + wanted + ", or pass this array as MPI.OBJECT";
    } else if (type.isArray()) {
      return "pass the datatype that matches the array, such as MPI."
          + type.getComponentType().getName().toUpperCase(Locale.ROOT);
    } else if (buffer instanceof Buffer nio) {
      return "pass the datatype that matches the buffer, such as MPI." + NioBuffers.elementOf(nio);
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

  /** Tells whether the items are in a row in an NIO buffer that a {@link Staging} can copy. */
  static boolean isInNioBuffer(Object buffer, long offset, long count, Layout layout) {
    if (buffer instanceof Buffer nio && layout.stagedArray != null && !nio.isReadOnly()
        && (offset | count) >= 0) {
      long end = offset + count * layout.size;
      if (nio instanceof ByteBuffer
          ? end <= nio.capacity() >> layout.shift
              && (layout.shift == 0 || !NioBuffers.isSwapped(nio))
          : isInTypedBuffer(nio, offset, end, layout)) {
        NioBuffers.checkOpen(nio);
        return true;
      }
    }
    return false;
  }

  private static boolean isInTypedBuffer(Buffer nio, long offset, long end, Layout layout) {
    Element element = NioBuffers.elementOf(nio);
    return !NioBuffers.isSwapped(nio) && (layout.isUntyped
        ? layout.isInWholeElements(nio.capacity(), element.shift, offset, end)
        : element == layout.element && end <= nio.capacity());
  }

  private static void checkCount(long count) {
    if (count < 0 || count > Integer.MAX_VALUE) {
      throw new MessagingException(
          ErrorClass.COUNT,
          "the count is " + count + "; pass a count from 0 to " + Integer.MAX_VALUE);
    }
  }

  static void checkRange(long length, long offset, long count, Layout layout) {
    checkCount(count);
    if (count == 0 || layout.size == 0 ? offset < 0 : isOutside(length, offset, count, layout)) {
      throw offset < 0
          ? new MessagingException(
              ErrorClass.BUFFER, "the offset is " + offset + "; pass an offset of 0 or more")
          : outside(arguments(offset, count, layout), length, offset, count, layout,
              "pass a larger buffer, or a smaller " + (layout.isUntyped ? "" : "offset or ")
                  + "count");
    }
    if (count * layout.size > MAX_BYTES >> layout.shift) {
      throw new MessagingException(
          ErrorClass.COUNT,
          "the message has " + count * layout.size + " " + layout.units()
              + ", past the limit of 64 GiB; send it in parts");
    }
  }

  /** The API whose layouts are untyped has no offsets. */
  private static String arguments(long offset, long count, Layout layout) {
    return (layout.isUntyped ? "the datatype" : "offset " + offset) + " and count " + count;
  }

  /**
   * Checks equal blocks, one for each rank, in the terms of the call: it gave the count of one. Any
   * other fault is left to {@link #check}.
   */
  static void checkBlocks(Object buffer, int offset, int count, Layout layout, int blocks) {
    long length = length(buffer, layout);
    // More than this fit in no buffer, and would overflow.
    long items = Math.min((long) count * blocks, 1L << Integer.SIZE - 1);
    if (blocks > 1 && length >= 0 && offset >= 0 && count > 0 && layout.size > 0
        && isOutside(buffer, length, offset, items, layout)) {
      throw outside(
          arguments(offset, count, layout) + " for each of " + blocks + " ranks",
          length, offset, items, layout,
          "a count is for one rank's block, not the total, so pass a smaller count or a buffer"
              + " that holds all " + blocks + " blocks");
    }
  }

  /** Checks one rank's block in a call that gave counts. Any other fault is left likewise. */
  static void checkBlock(Object buffer, long origin, int count, Layout layout, int rank) {
    long length = length(buffer, layout);
    if (length >= 0 && count > 0 && layout.size > 0
        && isOutside(buffer, length, origin, count, layout)) {
      throw outside(
          "the count " + count + " and the place of rank " + rank + "'s block",
          length, origin, count, layout,
          "pass a buffer that holds every block, or mend that rank's count or displacement");
    }
  }

  /** Returns the length in the layout's elements, or -1 if the buffer does not suit the layout. */
  private static long length(Object buffer, Layout layout) {
    if (buffer instanceof Buffer nio) {
      return length(nio, NioBuffers.elementOf(nio), layout);
    }
    if (buffer instanceof Rows rows) {
      return rows.length() >> layout.shift;
    }
    if (layout.element == Element.OBJECT && buffer instanceof Object[] objects) {
      return objects.length;
    }
    Element own = buffer == null ? null : Element.ofArray(buffer.getClass());
    return suits(own, layout) ? (long) Array.getLength(buffer) << own.shift >> layout.shift : -1;
  }

  private static long length(Buffer nio, Element own, Layout layout) {
    return own == Element.BYTE || own == layout.element || layout.isUntyped
        ? (long) nio.capacity() << own.shift >> layout.shift
        : -1;
  }

  static long first(long offset, long count, Layout layout) {
    return offset + layout.low + Math.min(0, (count - 1) * layout.extent);
  }

  static long end(long offset, long count, Layout layout) {
    return offset + layout.high + Math.max(0, (count - 1) * layout.extent);
  }

  private static boolean isOutside(
      Object buffer, long length, long offset, long count, Layout layout) {
    long before = roomBefore(buffer, offset, layout);
    return isOutside(length + before, offset + before, count, layout);
  }

  private static boolean isOutside(long length, long offset, long count, Layout layout) {
    return first(offset, count, layout) < 0 || end(offset, count, layout) > length
        || Math.abs(offset) > MAX_BYTES;
  }

  private static MessagingException outside(
      String arguments, long length, long offset, long count, Layout layout, String remedy) {
    long first = first(offset, count, layout);
    String below = layout.isUntyped ? "use " : "pass a larger offset, or ";
    return new MessagingException(
        ErrorClass.BUFFER,
        arguments + " cover " + layout.units() + " " + first + " to "
            + (end(offset, count, layout) - 1) + ", but the buffer has " + length + "; "
            + (first < 0 ? below + "no negative displacement or stride" : remedy));
  }

  static Object base(Object buffer) {
    if (buffer instanceof Rows rows) {
      return rows.base();
    }
    return buffer instanceof Buffer nio && !nio.isDirect() ? NioBuffers.array(nio) : buffer;
  }

  /** Where the first item's origin lies in the base, or if it is dense its first element. */
  static long start(Object buffer, long offset, Layout layout) {
    long start = (layout.isScattered ? offset : offset + layout.low) << layout.shift;
    if (buffer instanceof Rows rows) {
      return start - rows.origin();
    }
    return buffer instanceof Buffer nio && !nio.isDirect()
        ? start + NioBuffers.arrayStart(nio)
        : start;
  }

  /** Tells whether two buffers can have bytes in common. Direct ones can be views of each other. */
  static boolean mayOverlap(Object one, Object other) {
    Object base = base(one);
    Object others = base(other);
    if (others instanceof Rows rows) {
      return rows.overlaps(base);
    } else if (base instanceof Rows rows) {
      return rows.overlaps(others);
    }
    return base == others || base instanceof Buffer && others instanceof Buffer;
  }

  static long bytes(long count, Layout layout) {
    return count * layout.itemBytes;
  }
}
