package sysvdev.engine;

import static sysvdev.engine.Protocol.SERIES_LENGTH;
import static sysvdev.engine.Protocol.SERIES_REPEAT;
import static sysvdev.engine.Protocol.SERIES_START;
import static sysvdev.engine.Protocol.SERIES_STRIDE;
import static sysvdev.engine.Protocol.SERIES_WORDS;

import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Map;

/**
 * Finds the elements of a layout whose items follow one another without end, as in a file's view.
 * A <em>position</em> counts the elements in message order, and a <em>place</em> is the distance
 * from the first item's origin. The layout must not be empty.
 */
public final class LayoutIndex {
  /** Takes blocks in message order. */
  public interface Visitor {
    /**
     * Takes equal blocks.
     *
     * @param start the place of the first
     * @param length the length of each
     * @param repeat how many there are
     * @param stride the distance from one's start to the next's
     */
    void series(long start, long length, long repeat, long stride);
  }

  private final Layout layout;

  /** By series: its first position in an item, and what it repeats or null. */
  private final long[] firsts;

  private final LayoutIndex[] parts;
  private final long blocks;
  private final boolean isAscending;

  /**
   * Indexes a layout.
   *
   * @param layout the layout
   */
  public LayoutIndex(Layout layout) {
    this(layout, new IdentityHashMap<>());
  }

  private LayoutIndex(Layout layout, Map<Layout, LayoutIndex> known) {
    this.layout = layout;
    firsts = new long[layout.series.length / SERIES_WORDS];
    parts = new LayoutIndex[firsts.length];
    long position = 0;
    long counted = 0;
    long reached = Long.MIN_VALUE;
    boolean ascends = true;
    for (int i = 0; i < firsts.length; i++) {
      Layout part = layout.partAt(i * SERIES_WORDS);
      if (part != null) {
        parts[i] = known.containsKey(part) ? known.get(part) : new LayoutIndex(part, known);
        ascends &= parts[i].isAscending;
      }
      long repeat = word(i, SERIES_REPEAT);
      long low = word(i, SERIES_START) + (part == null ? 0 : part.low);
      long span = part == null ? unit(i) : part.high - part.low;
      ascends &= low >= reached && (repeat == 1 || word(i, SERIES_STRIDE) >= span);
      reached = low + (repeat - 1) * word(i, SERIES_STRIDE) + span;
      firsts[i] = position;
      position += repeat * unit(i);
      counted += repeat * (part == null ? 1 : parts[i].blocks);
    }
    blocks = counted;
    isAscending = ascends;
    known.put(layout, this);
  }

  /**
   * Tells whether a layout needs no index.
   *
   * @param layout any layout
   * @return whether every element's place is its position
   */
  public static boolean isInRow(Layout layout) {
    return !layout.isScattered && layout.low == 0;
  }

  private long word(int series, int which) {
    return layout.series[series * SERIES_WORDS + which];
  }

  /** The number of elements in what a series repeats. */
  private long unit(int series) {
    return parts[series] == null ? word(series, SERIES_LENGTH) : parts[series].layout.size;
  }

  private int seriesAt(long position) {
    int found = Arrays.binarySearch(firsts, position);
    return found >= 0 ? found : ~found - 1;
  }

  /**
   * Tells where the first item begins.
   *
   * @return the least place of its elements
   */
  public long low() {
    return layout.low;
  }

  /**
   * Tells where the first item ends.
   *
   * @return the place after the greatest of its elements
   */
  public long high() {
    return layout.high;
  }

  /**
   * Tells whether each element of an item lies past the one before it.
   *
   * @return false if some overlap or are out of order
   */
  public boolean isAscending() {
    return isAscending;
  }

  /**
   * Tells how finely the elements are scattered.
   *
   * @return the mean length of a block, which is {@link Long#MAX_VALUE} if there are no gaps
   */
  public long meanBlock() {
    return layout.isScattered ? layout.size / blocks : Long.MAX_VALUE;
  }

  /**
   * Finds an element.
   *
   * @param position its position
   * @return its place
   */
  public long place(long position) {
    return layout.isScattered
        ? position / layout.size * layout.extent + placeInItem(position % layout.size)
        : layout.low + position;
  }

  private long placeInItem(long position) {
    int i = seriesAt(position);
    long inSeries = position - firsts[i];
    long rest = inSeries % unit(i);
    return word(i, SERIES_START) + inSeries / unit(i) * word(i, SERIES_STRIDE)
        + (parts[i] == null ? rest : parts[i].placeInItem(rest));
  }

  /**
   * Lists the blocks that hold some elements.
   *
   * @param origin what to add to each place
   * @param from the first position
   * @param to the position after the last
   * @param visitor who takes the blocks
   */
  public void walk(long origin, long from, long to, Visitor visitor) {
    if (from >= to) {
      return;
    }
    if (!layout.isScattered) {
      visitor.series(origin + layout.low + from, to - from, 1, 0);
    } else if (blocks == 1) {
      walkBlocks(origin + layout.low, layout.size, layout.extent, from, to, visitor);
    } else {
      walkItems(origin, layout.extent, from, to, visitor);
    }
  }

  private void walkItems(long origin, long stride, long from, long to, Visitor visitor) {
    long size = layout.size;
    for (long item = from / size; item * size < to; item++) {
      long first = Math.max(0, from - item * size);
      walkItem(origin + item * stride, first, Math.min(size, to - item * size), visitor);
    }
  }

  private void walkItem(long origin, long from, long to, Visitor visitor) {
    for (int i = from == 0 ? 0 : seriesAt(from); i < firsts.length && firsts[i] < to; i++) {
      long start = origin + word(i, SERIES_START);
      long stride = word(i, SERIES_STRIDE);
      long all = word(i, SERIES_REPEAT) * unit(i);
      long first = Math.max(0, from - firsts[i]);
      long end = Math.min(all, to - firsts[i]);
      if (parts[i] != null) {
        parts[i].walkItems(start, stride, first, end, visitor);
      } else if (end - first == all) {
        visitor.series(start, unit(i), word(i, SERIES_REPEAT), stride);
      } else {
        walkBlocks(start, unit(i), stride, first, end, visitor);
      }
    }
  }

  /** Lists the rest of the first block, the whole ones, and the start of the last. */
  private static void walkBlocks(
      long start, long length, long stride, long from, long to, Visitor visitor) {
    long next = from;
    if (next % length != 0) {
      long head = Math.min(to - next, length - next % length);
      visitor.series(start + next / length * stride + next % length, head, 1, 0);
      next += head;
    }
    long whole = (to - next) / length;
    if (whole > 0) {
      visitor.series(start + next / length * stride, length, whole, stride);
      next += whole * length;
    }
    if (next < to) {
      visitor.series(start + next / length * stride, to - next, 1, 0);
    }
  }
}
