package sysvdev.comm;

import java.util.Arrays;
import sysvdev.engine.Element;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Region;

/**
 * One side of a collective: some blocks of a buffer. With null counts they follow one another and
 * each has {@code count} items; otherwise they lie at their displacements, which count extents.
 */
public record Blocks(
    Object buffer, int offset, AbstractDatatype type,
    int number, int count, int[] counts, int[] displs) {
  /** The side that only the root has, on the other ranks. */
  static final Blocks NONE = new Blocks(null, 0, null, 0, 0, null, null);

  public static Blocks one(Object buffer, int offset, int count, AbstractDatatype type) {
    return even(buffer, offset, count, type, 1);
  }

  public static Blocks even(
      Object buffer, int offset, int count, AbstractDatatype type, int number) {
    return new Blocks(buffer, offset, AbstractDatatype.check(type), number, count, null, null);
  }

  public static Blocks uneven(
      Object buffer, int offset, int[] counts, int[] displs, AbstractDatatype type, int number) {
    checkEntries("counts", counts, number);
    checkEntries("displacements", displs, number);
    return new Blocks(buffer, offset, AbstractDatatype.check(type), number, 0, counts, displs);
  }

  /** Returns blocks of the given lengths that follow one another. */
  static Blocks adjacent(
      Object buffer, int offset, int[] counts, AbstractDatatype type, int number) {
    checkEntries("counts", counts, number);
    int[] displs = new int[number];
    long total = 0;
    for (int i = 0; i < number; i++) {
      displs[i] = (int) total;
      total += Counts.natural("a count", counts[i]);
    }
    if (total > Integer.MAX_VALUE) {
      throw new MessagingException(
          "the counts add up to " + total + ", more than a Java array holds; pass smaller ones");
    }
    return uneven(buffer, offset, counts, displs, type, number);
  }

  private static void checkEntries(String name, int[] entries, int number) {
    if (entries == null || entries.length < number) {
      throw new MessagingException(
          "the array of " + name + " is " + Arrays.toString(entries)
              + "; pass an entry for each of the " + number + " ranks");
    }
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
    if (counts == null) {
      return Region.even(buffer, offset, count, type.layout, number);
    }
    long[] origins = new long[number];
    for (int i = 0; i < number; i++) {
      origins[i] = origin(i);
    }
    return Region.uneven(buffer, origins, counts, type.layout);
  }

  /** Checks the blocks, and returns each one's items. */
  Items[] items() {
    if (counts == null && number > 1) {
      type.layout.checkBlocks(buffer, offset, count, number);
    }
    Items[] items = new Items[number];
    for (int i = 0; i < number; i++) {
      int length = counts == null ? count : counts[i];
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
