package sysvdev.io;

import java.nio.ByteBuffer;
import java.util.BitSet;

/**
 * Reads or writes the blocks in one window of a file with few system calls. Blocks that lie close
 * together form a <em>stretch</em>, which is moved whole, with the holes in it.
 */
final class Sieve {
  /** Moving a longer hole would cost more than another system call. */
  private static final int MAX_HOLE = 16 << 10;

  private final FileAccess access;
  private final BlockList blocks;
  private final ByteBuffer packed;
  private final ByteBuffer image;
  private final BitSet wanted;
  private final int maxHole;

  /** Where the image begins in the window, and in the file. */
  private final int low;

  private final long place;

  private Sieve(
      FileAccess access, long base, BlockList blocks, ByteBuffer packed, Scratch scratch) {
    this.access = access;
    this.blocks = blocks;
    this.packed = packed;
    low = blocks.low();
    place = base + low;
    wanted = scratch.wanted;
    wanted.clear();
    blocks.mark(wanted, low);
    image = scratch.image.of(wanted.length());
    maxHole = access.mayMoveHoles() ? MAX_HOLE : 0;
  }

  /** Moves blocks, whose places count from a base, between the file and their packed data. */
  static void move(
      FileAccess access, long base, BlockList blocks, ByteBuffer packed, Scratch scratch) {
    Sieve sieve = new Sieve(access, base, blocks, packed, scratch);
    if (access.writes) {
      int length = sieve.wanted.length();
      boolean hasHoles = sieve.wanted.nextClearBit(0) < length;
      access.whileWriting(
          sieve.place, sieve.place + length, hasHoles,
          hasHoles ? sieve::writeWithHoles : sieve::writeWhole);
    } else {
      sieve.read();
    }
  }

  private void read() {
    for (int from = 0, to; from >= 0; from = wanted.nextSetBit(to)) {
      to = endOfStretch(from);
      access.storage.read(image, from, to - from, place + from);
    }
    blocks.copy(packed, image, low, false);
  }

  private void writeWhole() {
    blocks.copy(packed, image, low, true);
    access.storage.write(image, 0, wanted.length(), place);
  }

  private void writeWithHoles() {
    for (int from = 0, to; from >= 0; from = wanted.nextSetBit(to)) {
      to = endOfStretch(from);
      if (wanted.nextClearBit(from) < to) {
        access.storage.read(image, from, to - from, place + from);
        wanted.set(from, to);
      }
    }
    blocks.copy(packed, image, low, true);
    for (int from = 0, to; from >= 0; from = wanted.nextSetBit(to)) {
      to = wanted.nextClearBit(from);
      access.storage.write(image, from, to - from, place + from);
    }
  }

  private int endOfStretch(int from) {
    int end = wanted.nextClearBit(from);
    // Leaps to the last wanted byte within reach, so that tiny holes are not visited one by one.
    for (int last; (last = wanted.previousSetBit(end + maxHole)) >= end; ) {
      end = wanted.nextClearBit(last);
    }
    return end;
  }
}
