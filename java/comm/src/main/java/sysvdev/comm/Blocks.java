package sysvdev.comm;

import java.util.Arrays;
import sysvdev.codec.Bytes;
import sysvdev.engine.Element;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.Layout;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Region;

/**
 * One side of a collective: some blocks of a buffer. With null counts they follow one another and
 * each has {@code count} items; otherwise they lie at their displacements, which count extents.
 */
record Blocks(
    Object buffer, int offset, AbstractDatatype type,
    int number, int count, int[] counts, int[] displs) {
  /** The side that only the root has, on the other ranks. */
  static final Blocks NONE = new Blocks(null, 0, null, 0, 0, null, null);

  static Blocks even(Object buffer, int offset, int count, AbstractDatatype type, int number) {
    return of(buffer, offset, count, null, null, type, number);
  }

  /** With no blocks, the other arguments are ignored. */
  static Blocks of(
      Object buffer, int offset, int count, int[] counts, int[] displs,
      AbstractDatatype type, int number) {
    return number == 0
        ? NONE
        : new Blocks(buffer, offset, AbstractDatatype.check(type), number, count, counts, displs);
  }

  /** Returns blocks of the given lengths that follow one another. */
  static Blocks adjacent(
      Object buffer, int offset, int[] counts, AbstractDatatype type, int number) {
    int[] displs = new int[number];
    long total = 0;
    for (int i = 0; i < number; i++) {
      displs[i] = (int) total;
      total += Counts.natural("a count", counts[i]);
    }
    if (total > Integer.MAX_VALUE) {
      throw new MessagingException(
          ErrorClass.COUNT,
          "the counts add up to " + total + ", more than a Java array holds; pass smaller ones");
    }
    return of(buffer, offset, 0, counts, displs, type, number);
  }

  /** Returns a region for each of some blocks that have datatypes of their own. */
  static Region[] mixed(
      Object buffer, int[] counts, int[] offsets, AbstractDatatype[] types, int number) {
    checkEntries(counts, offsets, number);
    if (types == null || types.length < number) {
      throw new MessagingException(
          ErrorClass.ARG,
          "the array of datatypes " + (types == null ? "is null" : "has " + types.length)
              + "; pass an entry for each of the " + number + " ranks");
    }
    Region[] regions = new Region[number];
    for (int i = 0; i < number; i++) {
      regions[i] = counts[i] == 0
          ? Region.NONE
          : Region.of(buffer, offsets[i], counts[i], AbstractDatatype.check(types[i]).layout);
    }
    return regions;
  }

  /** Returns a copy of an untyped block, which stays as it is while its buffer is received in. */
  static Region packed(Region block) {
    int length = Bytes.checkSize(block.bytes());
    Region copy = Region.of(new byte[length], 0, length, Layout.UNTYPED);
    block.copyTo(copy);
    return copy;
  }

  static void checkEntries(int[] counts, int[] displs, int number) {
    checkEntries("counts", counts, number);
    checkEntries("displacements", displs, number);
  }

  static void checkEntries(String name, int[] entries, int number) {
    if (number > 0 && (entries == null || entries.length < number)) {
      throw new MessagingException(
          ErrorClass.ARG,
          "the array of " + name + " is " + Arrays.toString(entries)
              + "; pass an entry for each of the " + number + " ranks");
    }
  }

  Blocks withNumber(int blocks) {
    return of(buffer, offset, count, counts, displs, type, blocks);
  }

  /** Returns one of the blocks, which have been checked. */
  Blocks only(int block) {
    int[] place = {counts == null ? block * count : displs[block]};
    return of(buffer, offset, 0, new int[] {countOf(block)}, place, type, 1);
  }

  /** Returns all the items of blocks that follow one another, as one block. */
  Blocks joined() {
    return even(buffer, offset, Arrays.stream(counts, 0, number).sum(), type, 1);
  }

  private int countOf(int block) {
    return counts == null ? count : counts[block];
  }

  boolean areObjects() {
    return type != null && type.element == Element.OBJECT;
  }

  private long origin(int block) {
    return offset + (counts == null ? (long) block * count : displs[block]) * type.map.extent();
  }

  Region region() {
    if (type == null) {
      return Region.NONE;
    }
    return counts == null
        ? Region.even(buffer, offset, count, type.layout, number)
        : Region.uneven(buffer, offset, counts, displs, type.layout, number);
  }

  /** Checks the blocks, and returns each one's items. */
  Items[] items() {
    if (counts == null && number > 1) {
      type.layout.checkBlocks(buffer, offset, count, number);
    }
    Items[] items = new Items[number];
    for (int i = 0; i < number; i++) {
      int length = countOf(i);
      long origin = length == 0 ? 0 : origin(i);
      if (counts != null) {
        type.layout.checkBlock(buffer, origin, length, i);
      }
      // No array reaches either end of this range, so the check refuses what lies beyond.
      int clamped = (int) Math.max(Integer.MIN_VALUE, Math.min(Integer.MAX_VALUE, origin));
      items[i] = Items.of(buffer, clamped, length, type);
    }
    return items;
  }
}
