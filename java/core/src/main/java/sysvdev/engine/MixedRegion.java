package sysvdev.engine;

import static sysvdev.engine.Protocol.BLOCK_BYTES;
import static sysvdev.engine.Protocol.BLOCK_FORM;
import static sysvdev.engine.Protocol.BLOCK_PLAN;
import static sysvdev.engine.Protocol.BLOCK_START;
import static sysvdev.engine.Protocol.MIXED_BLOCK_WORDS;

/** Describes blocks that each have a layout of their own to the native library. */
final class MixedRegion {
  private MixedRegion() {}

  /** Each block of a matrix has rows of its own. */
  static Object[] basesOf(Region[] blocks) {
    Object[] bases = new Object[blocks.length];
    for (int i = 0; i < blocks.length; i++) {
      if (blocks[i].blocks != 1) {
        throw new IllegalArgumentException("a region has several blocks");
      }
      bases[i] = Buffers.base(blocks[i].buffer);
    }
    return bases;
  }

  static long[] tableOf(Region[] blocks) {
    long[] table = new long[MIXED_BLOCK_WORDS * blocks.length];
    for (int i = 0; i < blocks.length; i++) {
      Region block = blocks[i];
      int at = MIXED_BLOCK_WORDS * i;
      table[at + BLOCK_START] = block.table == null ? block.start() : block.table[BLOCK_START];
      table[at + BLOCK_BYTES] = block.bytes();
      table[at + BLOCK_FORM] = block.form;
      table[at + BLOCK_PLAN] = block.layout.plan();
    }
    return table;
  }
}
