package sysvdev.engine;

/**
 * The two arrays in which a function of the program's combines the pieces of a reduction. The
 * engine fills both, calls {@link #combine}, and reads the later one.
 */
public abstract class Operands {
  /** The array of the lower ranks' items. */
  protected final Object earlier;

  /** The array of the higher ranks' items, and then of the result. */
  protected final Object later;

  /** The origin of the first item in each. */
  protected final int offset;

  final Layout layout;
  final int items;

  /**
   * Makes the arrays.
   *
   * @param layout the layout of an item
   * @param items how many each array holds, from {@link #itemsFor}
   * @param offset the origin of the first item
   * @param length the length of each array
   */
  protected Operands(Layout layout, int items, int offset, int length) {
    earlier = layout.element.newArray(length);
    later = layout.element.newArray(length);
    Buffers.check(earlier, offset, items, layout, true);
    this.layout = layout;
    this.items = items;
    this.offset = offset;
  }

  /**
   * Tells how many items the longest piece of an operand has.
   *
   * @param count the items in the operand
   * @param layout the layout of an item
   * @return at most {@code count}
   */
  public static int itemsFor(int count, Layout layout) {
    return Buffers.bytes(count, layout) <= Protocol.PIECE_BYTES
        ? count
        : (int) Math.max(1, Protocol.PIECE_BYTES / layout.itemBytes);
  }

  /**
   * Tells whether the arrays suit a reduction.
   *
   * @param wanted the layout of its items
   * @param count what {@link #itemsFor} gives for it
   * @return whether they were made for the same
   */
  public final boolean areFor(Layout wanted, int count) {
    return layout == wanted && items == count;
  }

  /**
   * Sets each of the first items of {@link #later} to {@code earlier[i] op later[i]}.
   *
   * @param count the number of items
   */
  protected abstract void combine(int count);
}
