package sysvdev.engine;

import static sysvdev.engine.Protocol.BLOCK_BYTES;
import static sysvdev.engine.Protocol.BLOCK_START;
import static sysvdev.engine.Protocol.BLOCK_WORDS;

import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.Objects;

/**
 * The checked part of a buffer that a collective reads or writes: one block, or one for each rank.
 * Buffers are as for {@link Endpoint}. A region holds no copy of the data, but keeps the rows that
 * a matrix had when the region was made.
 */
public final class Region {
  /** Stands for an argument that only the root passes. */
  public static final Region NONE = of(null, 0, 0, Layout.of(Element.BYTE));

  final Object buffer;
  final Layout layout;
  final int form;
  final int offset;
  final int blocks;

  /**
   * The length of each block if they are even and follow one another. Otherwise that of all, which
   * tells the native library whether it fills more memory than the caches hold.
   */
  final long blockBytes;

  /** Null, or each uneven block's start and length in bytes. */
  final long[] table;

  private Region(
      Object buffer, Layout layout, int form, int offset, int blocks, long bytes, long[] table) {
    this.buffer = buffer;
    this.layout = layout;
    this.form = form;
    this.offset = offset;
    this.blocks = blocks;
    this.blockBytes = bytes;
    this.table = table;
  }

  /**
   * Describes one block.
   *
   * @param buffer the buffer
   * @param offset the origin of the first item, in elements
   * @param count the number of items
   * @param layout the layout of an item
   * @return the region
   */
  public static Region of(Object buffer, int offset, int count, Layout layout) {
    return even(buffer, offset, count, layout, 1);
  }

  /**
   * Describes equal blocks that follow one another.
   *
   * @param buffer the buffer
   * @param offset the origin of the first item, in elements
   * @param count the number of items in each block
   * @param layout the layout of an item
   * @param blocks the number of blocks; with 0, the other arguments are ignored
   * @return the region
   */
  public static Region even(Object buffer, int offset, int count, Layout layout, int blocks) {
    if (blocks == 0) {
      return NONE;
    }
    if (blocks < 0 || blocks > Short.MAX_VALUE) {
      throw new MessagingException(
          ErrorClass.ARG, "a region of " + blocks + " blocks; pass one for each rank");
    }
    long items = count < 0 ? count : (long) count * blocks;
    // More items than this are refused, and would overflow.
    Object held = Buffers.resolve(buffer, offset, Math.min(items, 1L << Integer.SIZE - 1), layout);
    if (blocks > 1) {
      Buffers.checkBlocks(held, offset, count, layout, blocks);
    }
    int form = Buffers.check(held, offset, items, layout, false);
    return new Region(held, layout, form, offset, blocks, Buffers.bytes(count, layout), null);
  }

  /**
   * Describes blocks of any lengths and places.
   *
   * @param buffer the buffer
   * @param offset where the displacements count from, in elements
   * @param counts the number of items in each block
   * @param displacements the origin of each block's first item, in extents
   * @param layout the layout of an item
   * @param blocks the number of blocks
   * @return the region
   */
  public static Region uneven(
      Object buffer, int offset, int[] counts, int[] displacements, Layout layout, int blocks) {
    if (!(buffer instanceof Object[])) {
      return tabulate(buffer, offset, counts, displacements, layout, blocks);
    }
    int[] lengths = Arrays.copyOf(counts, blocks);
    int[] places = Arrays.copyOf(displacements, blocks);
    Object rows = Buffers.resolve(buffer, offset, lengths, places, layout);
    return tabulate(rows, offset, lengths, places, layout, blocks);
  }

  private static Region tabulate(
      Object buffer, int offset, int[] counts, int[] displacements, Layout layout, int blocks) {
    long[] table = new long[BLOCK_WORDS * blocks];
    int form = Buffers.check(buffer, 0, 0, layout, false);
    long items = 0;
    for (int i = 0; i < blocks; i++) {
      int count = counts[i];
      long origin = count == 0 ? 0 : offset + displacements[i] * layout.extent;
      if (!layout.isInArray(buffer, origin, count)) {
        Buffers.checkBlock(buffer, origin, count, layout, i);
        if (Buffers.check(buffer, origin, count, layout, false) != form) {
          throw new MessagingException(
              ErrorClass.BUFFER, "the buffer's byte order changed during the call");
        }
      }
      table[BLOCK_WORDS * i + BLOCK_START] = Buffers.start(buffer, origin, layout);
      table[BLOCK_WORDS * i + BLOCK_BYTES] = Buffers.bytes(count, layout);
      items += count;
    }
    return new Region(buffer, layout, form, 0, blocks, Buffers.bytes(items, layout), table);
  }

  /**
   * Tells how much the region holds.
   *
   * @return its length in bytes
   */
  public long bytes() {
    return table == null ? blockBytes * blocks : blockBytes;
  }

  /**
   * Copies this region's elements, in message order and native byte order, into another's. Use a
   * {@code byte[]} on one side to pack or unpack. It needs no endpoint.
   *
   * @param target a region of even blocks; the shorter of the two sets how much is copied
   */
  public void copyTo(Region target) {
    copyTo(0, target, 0);
  }

  /**
   * Does what {@link #copyTo(Region)} does, leaving out the first elements of each region.
   *
   * @param skip the bytes to leave out here, a whole number of elements
   * @param target a region of even blocks; the shorter rest sets how much is copied
   * @param targetSkip the bytes to leave out there
   */
  public void copyTo(long skip, Region target, long targetSkip) {
    Objects.checkFromToIndex(skip, bytes(), bytes());
    Objects.checkFromToIndex(targetSkip, target.bytes(), target.bytes());
    target.checkWritable();
    NativeLibrary.load();
    copy(
        Buffers.base(buffer), start(), form, layout.plan(), skip,
        Buffers.base(target.buffer), target.start(), target.form, target.layout.plan(), targetSkip,
        Math.min(bytes() - skip, target.bytes() - targetSkip));
    Reference.reachabilityFence(layout);
    Reference.reachabilityFence(target.layout);
  }

  /** Throws unless a message can be received here. */
  public void checkWritable() {
    Buffers.checkWritable(buffer);
  }

  /** Tells whether the native library must look for bytes that two regions have in common. */
  boolean mayOverlap(Region other) {
    return Buffers.mayOverlap(buffer, other.buffer);
  }

  /**
   * Tells whether two buffers can have bytes in common.
   *
   * @param one a buffer
   * @param other another
   * @return false only if they have none
   */
  public static boolean mayOverlap(Object one, Object other) {
    return one instanceof Object[] || other instanceof Object[] || Buffers.mayOverlap(one, other);
  }

  long start() {
    return Buffers.start(buffer, offset, layout);
  }

  private static native void copy(
      Object from, long fromStart, int fromForm, long fromPlan, long fromSkip,
      Object to, long toStart, int toForm, long toPlan, long toSkip, long bytes);
}
