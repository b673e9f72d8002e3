package sysvdev.engine;

import static sysvdev.engine.Protocol.PAYLOAD_BYTES;
import static sysvdev.engine.Protocol.SERIES_LENGTH;
import static sysvdev.engine.Protocol.SERIES_REPEAT;
import static sysvdev.engine.Protocol.SERIES_START;
import static sysvdev.engine.Protocol.SERIES_STRIDE;
import static sysvdev.engine.Protocol.SERIES_WORDS;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Which elements of a buffer make up one item of a message, and how far apart items lie: the type
 * map of an MPI datatype. All distances count elements. A layout is immutable.
 *
 * <p>An <em>untyped</em> layout counts bytes, and takes a buffer of any element as its raw bytes.
 */
public final class Layout {
  /** The single byte of any buffer. A layout built from untyped parts is untyped. */
  public static final Layout UNTYPED;

  private static final int MAX_SERIES = 1 << 24;

  /** A part of up to this many series costs less to copy than to refer to. */
  private static final int FEW_SERIES = 4;

  /** Past this depth only repeated parts are referred to, so a walk needs little stack. */
  private static final int MAX_DEPTH = 32;

  private static final Layout[] NO_PARTS = {};
  private static final Layout[] SINGLE = new Layout[Element.BY_CODE.length];

  static {
    long[] oneElement = new long[SERIES_WORDS];
    oneElement[SERIES_LENGTH] = 1;
    oneElement[SERIES_REPEAT] = 1;
    for (Element element : Element.BY_CODE) {
      SINGLE[element.ordinal()] = new Layout(element, oneElement, NO_PARTS, 1, false);
    }
    UNTYPED = new Layout(Element.BYTE, oneElement, NO_PARTS, 1, true);
  }

  final Element element;
  final boolean isUntyped;
  final long size;
  final long extent;

  /** The first element of an item and the one past its last, from the item's origin. */
  final long low;

  final long high;

  /** If not, consecutive items form one block from low. */
  final boolean isScattered;

  /** The class of arrays whose items may go by {@link Staging}, or null; and an item's bytes. */
  final Class<?> stagedArray;

  final long itemBytes;

  /** The element's ordinal and shift, copied here to save each call a load. */
  final int code;

  final int shift;

  /** Each series is a number of equal blocks, a stride apart. */
  final long[] series;

  final Layout[] parts;
  private final int depth;

  /** The native library's form of a scattered layout, or 0 until it is first used. */
  private volatile long plan;

  private Layout(Element element, long[] series, Layout[] parts, long extent, boolean isUntyped) {
    this.element = element;
    this.isUntyped = isUntyped;
    this.series = series;
    this.parts = parts;
    this.extent = extent;
    long elements = 0;
    long first = series.length == 0 ? 0 : Long.MAX_VALUE;
    long last = series.length == 0 ? 0 : Long.MIN_VALUE;
    int deepest = 0;
    for (int i = 0; i < series.length; i += SERIES_WORDS) {
      long start = series[i + SERIES_START];
      long length = series[i + SERIES_LENGTH];
      long reach = (series[i + SERIES_REPEAT] - 1) * series[i + SERIES_STRIDE];
      Layout part = partAt(i);
      long block = part == null ? length : part.size;
      elements = bounded(elements + block * series[i + SERIES_REPEAT]);
      first = Math.min(first, start + Math.min(0, reach) + (part == null ? 0 : part.low));
      last = Math.max(last, start + Math.max(0, reach) + (part == null ? length : part.high));
      deepest = Math.max(deepest, part == null ? 0 : part.depth + 1);
    }
    depth = deepest;
    size = elements;
    low = bounded(first);
    high = bounded(last);
    boolean dense = isOneBlock() && size == extent;
    isScattered = !dense && size > 0;
    code = element.ordinal();
    shift = element.shift;
    itemBytes = size << shift;
    boolean isStaged = dense && low == 0 && itemBytes <= PAYLOAD_BYTES;
    stagedArray = isStaged ? element.arrayClass : null;
  }

  /** Returns the layout that the series at this word repeats, or null if it has plain blocks. */
  Layout partAt(int word) {
    long length = series[word + SERIES_LENGTH];
    return length < 0 ? parts[(int) ~length] : null;
  }

  private boolean isOneBlock() {
    return series.length == SERIES_WORDS && series[SERIES_REPEAT] == 1 && parts.length == 0;
  }

  /** The usual case of {@link Buffers#check}, kept short: the items are in a row in an array. */
  boolean isInArray(Object buffer, long offset, long count) {
    if (isUntyped) {
      return isInAnyArray(buffer, offset, count);
    }
    return buffer != null
        && buffer.getClass() == stagedArray
        && (offset | count) >= 0
        && offset + count * size <= Array.getLength(buffer);
  }

  private boolean isInAnyArray(Object buffer, long offset, long count) {
    long end = offset + count * size;
    if (stagedArray == null || (offset | count) < 0) {
      return false;
    } else if (buffer instanceof double[] values) {
      return isInWholeElements(values.length, 3, offset, end);
    } else if (buffer instanceof int[] values) {
      return isInWholeElements(values.length, 2, offset, end);
    } else if (buffer instanceof byte[] values) {
      return end <= values.length;
    } else if (buffer instanceof long[] values) {
      return isInWholeElements(values.length, 3, offset, end);
    } else if (buffer instanceof float[] values) {
      return isInWholeElements(values.length, 2, offset, end);
    } else if (buffer instanceof char[] values) {
      return isInWholeElements(values.length, 1, offset, end);
    } else if (buffer instanceof short[] values) {
      return isInWholeElements(values.length, 1, offset, end);
    }
    return buffer instanceof boolean[] values && end <= values.length;
  }

  /** A {@link Staging} copies a buffer's own elements, and counts untyped bytes in ints. */
  boolean isInWholeElements(long length, int ownShift, long offset, long end) {
    return end <= length << ownShift
        && end <= Integer.MAX_VALUE
        && ((offset | size) & (1 << ownShift) - 1) == 0;
  }

  /** What distances count, for the text of an error. */
  String units() {
    return isUntyped ? "bytes" : "elements";
  }

  /** Tells whether a {@link Staging} can copy the items, if they are few enough. */
  boolean isInRow(Object buffer, long offset, long count) {
    return isInArray(buffer, offset, count) || Buffers.isInNioBuffer(buffer, offset, count, this);
  }

  /** Returns 0 unless it is scattered. Keep the layout reachable for as long as this is in use. */
  long plan() {
    return !isScattered ? 0 : plan != 0 ? plan : compileOnce();
  }

  private synchronized long compileOnce() {
    if (plan == 0) {
      NativeLibrary.load();
      long[] plans = new long[parts.length];
      for (int i = 0; i < plans.length; i++) {
        plans[i] = parts[i].compileOnce();
      }
      long compiled = compile(shift, extent, series, plans);
      Endpoint.CLEANER.register(this, new Disposal(compiled));
      plan = compiled;
    }
    return plan;
  }

  /** Keeps every quantity within an int, so that no product of two overflows a long. */
  private static long bounded(long elements) {
    if (elements != (int) elements) {
      throw new MessagingException(
          ErrorClass.TYPE,
          "the datatype reaches " + elements + " elements, more than a Java array holds;"
              + " use smaller counts, strides or displacements");
    }
    return elements;
  }

  /**
   * Gives the layout of a single element.
   *
   * @param element the element
   * @return a layout of size and extent 1
   */
  public static Layout of(Element element) {
    return SINGLE[element.ordinal()];
  }

  /**
   * Tells what the items are made of.
   *
   * @return the element
   */
  public Element element() {
    return element;
  }

  /**
   * Tells whether the layout takes any buffer as raw bytes.
   *
   * @return true for {@link #UNTYPED} and what is built from it
   */
  public boolean isUntyped() {
    return isUntyped;
  }

  /**
   * Tells how much an item holds.
   *
   * @return the number of elements
   */
  public int size() {
    return (int) size;
  }

  /**
   * Lists where the elements of some items lie, for buffers that only Java can read.
   *
   * @param length the length of the buffer, which must hold them all
   * @param offset the origin of the first item
   * @param count the number of items
   * @return the indices in message order
   */
  public int[] indices(int length, long offset, int count) {
    Buffers.checkRange(length, offset, count, this);
    int[] indices = new int[(int) bounded(size * count)];
    int next = 0;
    for (long origin = offset; next < indices.length; origin += extent) {
      next = list(origin, indices, next);
    }
    return indices;
  }

  /** Writes the indices of one item from a position on, and returns the position after them. */
  private int list(long origin, int[] indices, int position) {
    int next = position;
    for (int i = 0; i < series.length; i += SERIES_WORDS) {
      for (long block = 0; block < series[i + SERIES_REPEAT]; block++) {
        long start = origin + series[i + SERIES_START] + block * series[i + SERIES_STRIDE];
        if (partAt(i) != null) {
          next = partAt(i).list(start, indices, next);
        }
        for (long k = 0; k < series[i + SERIES_LENGTH]; k++) {
          indices[next++] = (int) (start + k);
        }
      }
    }
    return next;
  }

  /**
   * Throws if a buffer is too short for equal blocks that follow one another, one for each rank.
   *
   * @param buffer an array, which may be of objects
   * @param offset the origin of the first item
   * @param count the number of items in each block
   * @param blocks the number of ranks
   */
  public void checkBlocks(Object buffer, int offset, int count, int blocks) {
    Buffers.checkBlocks(buffer, offset, count, this, blocks);
  }

  /**
   * Throws if one rank's block lies outside a buffer.
   *
   * @param buffer an array, which may be of objects
   * @param origin the origin of the block's first item
   * @param count the number of items in the block
   * @param rank whose block it is
   */
  public void checkBlock(Object buffer, long origin, int count, int rank) {
    Buffers.checkBlock(buffer, origin, count, this, rank);
  }

  private record Disposal(long plan) implements Runnable {
    @Override
    public void run() {
      dispose(plan);
    }
  }

  private static native long compile(int shift, long extent, long[] series, long[] parts);

  private static native void dispose(long plan);

  /** Puts a layout together from others, keeping regular patterns compact. */
  public static final class Builder {
    private final Element element;
    private long[] series = new long[SERIES_WORDS];
    private int used;
    private boolean isUntyped;
    private final List<Layout> parts = new ArrayList<>();

    /**
     * Starts an empty layout.
     *
     * @param element what it is made of
     */
    public Builder(Element element) {
      this.element = element;
    }

    /**
     * Appends copies of a layout.
     *
     * @param part a layout of the same element, or an empty one
     * @param displacement the origin of the first copy
     * @param copies how many copies
     * @param stride the distance from one copy's origin to the next
     * @return this builder
     */
    public Builder add(Layout part, long displacement, int copies, long stride) {
      isUntyped |= part.isUntyped && element == Element.BYTE;
      if (copies <= 0 || part.size == 0) {
        return this;
      }
      if (part.element != element) {
        throw new MessagingException(
            ErrorClass.TYPE,
            "a datatype cannot mix " + element + " and " + part.element
                + ", since its buffer is one array; pack them or send two messages");
      }
      bounded(part.size * copies);
      bounded(bounded(displacement) + (copies == 1 ? 0 : bounded(stride) * (copies - 1)));
      long[] from = part.series;
      if (part.isOneBlock()) {
        append(displacement + from[SERIES_START], from[SERIES_LENGTH], copies, stride);
      } else if (copies > 1 || from.length > FEW_SERIES * SERIES_WORDS && part.depth < MAX_DEPTH) {
        append(displacement, refer(part), copies, stride);
      } else {
        for (int i = 0; i < from.length; i += SERIES_WORDS) {
          long length = part.partAt(i) == null ? from[i + SERIES_LENGTH] : refer(part.partAt(i));
          append(
              displacement + from[i + SERIES_START], length,
              from[i + SERIES_REPEAT], from[i + SERIES_STRIDE]);
        }
      }
      return this;
    }

    /** Returns what stands for a part in place of a length. */
    private long refer(Layout part) {
      if (parts.isEmpty() || parts.get(parts.size() - 1) != part) {
        parts.add(part);
      }
      return ~(parts.size() - 1);
    }

    private void append(long start, long length, long repeat, long stride) {
      if (repeat > 1 && length > 0 && stride == length) {
        append(start, length * repeat, 1, 0);
        return;
      }
      int last = used - SERIES_WORDS;
      if (used > 0
          && repeat == 1
          && length > 0
          && series[last + SERIES_LENGTH] > 0
          && series[last + SERIES_REPEAT] == 1
          && series[last + SERIES_START] + series[last + SERIES_LENGTH] == start) {
        series[last + SERIES_LENGTH] = bounded(series[last + SERIES_LENGTH] + length);
        return;
      }
      if (used == MAX_SERIES * SERIES_WORDS) {
        throw new MessagingException(
            ErrorClass.TYPE,
            "the datatype has more than " + MAX_SERIES + " irregular blocks;"
                + " describe a smaller part and send several of them");
      }
      if (used == series.length) {
        series = Arrays.copyOf(series, 2 * used);
      }
      series[used + SERIES_START] = start;
      series[used + SERIES_LENGTH] = length;
      series[used + SERIES_REPEAT] = repeat;
      series[used + SERIES_STRIDE] = repeat == 1 ? 0 : stride;
      used += SERIES_WORDS;
    }

    /**
     * Finishes the layout.
     *
     * @param extent the distance from one item's origin to the next
     * @return the layout
     */
    public Layout build(long extent) {
      return new Layout(
          element, Arrays.copyOf(series, used), parts.toArray(NO_PARTS), bounded(extent),
          isUntyped);
    }
  }
}
