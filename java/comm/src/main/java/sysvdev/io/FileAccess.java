package sysvdev.io;

import java.nio.ByteBuffer;
import sysvdev.engine.LayoutIndex;

/** One rank's read or write, with the file's settings as they were when it began. */
final class FileAccess {
  final Storage storage;
  final View view;
  final Hints hints;
  final boolean writes;
  final boolean isAtomic;
  private final Data data;

  /** The positions. A read stops at the end of the file. */
  final long from;

  long to;

  FileAccess(
      Storage storage, View view, Hints hints, boolean isAtomic,
      boolean writes, Data data, long offset) {
    this.storage = storage;
    this.view = view;
    this.hints = hints;
    this.isAtomic = isAtomic;
    this.writes = writes;
    this.data = data;
    from = view.position(offset, data.bytes);
    to = from + data.bytes;
  }

  long bytes() {
    return to - from;
  }

  /** Tells whether the data is in several blocks, which are too short to move one by one. */
  boolean isFinelyScattered() {
    return from < to
        && view.meanBlock() < hints.longBlock()
        && view.high(from, to) - view.low(from, to) > bytes();
  }

  /** Shortens a read to what the file holds. */
  void stopAtEndOfFile() {
    if (!writes && from < to) {
      to = view.firstMissing(storage.size(), from, to);
    }
  }

  /** Returns a buffer with the data of some positions if they are written, or else room for it. */
  ByteBuffer begin(long first, long end, Scratch scratch) {
    return writes
        ? data.pack(first - from, end - from, scratch)
        : data.room(first - from, end - from, scratch);
  }

  /** Delivers what has been read into the buffer from {@link #begin}. */
  void finish(long first, long end, Scratch scratch) {
    if (!writes) {
      data.unpack(first - from, end - from, scratch);
    }
  }

  /** Writing a hole back is safe only if every other write to the file takes a lock too. */
  boolean mayMoveHoles() {
    return !writes || (isAtomic || hints.locks()) && storage.isReadable;
  }

  /**
   * Runs a write to some places, under a lock unless an atomic access has one already. Writes that
   * leave their holes alone can share it.
   */
  void whileWriting(long first, long end, boolean movesHoles, Runnable write) {
    if (hints.locks() && !isAtomic) {
      storage.whileLocked(first, end, !movesHoles && storage.isReadable, write);
    } else {
      write.run();
    }
  }

  /** Does it without the other ranks, and returns the number of bytes. */
  long runAlone() {
    if (from == to) {
      return 0;
    }
    if (isAtomic) {
      storage.whileLocked(view.low(from, to), view.high(from, to), !writes, this::moveAll);
    } else {
      moveAll();
    }
    return bytes();
  }

  private void moveAll() {
    stopAtEndOfFile();
    boolean sieves = isFinelyScattered() && view.isAscending(from, to);
    try (Scratch scratch = Scratch.borrow()) {
      for (long first = from, end; first < to; first = end) {
        long base = view.place(first);
        end = sieves
            ? view.firstFrom(base + hints.window(), first, to)
            : Math.min(to, first + hints.window());
        ByteBuffer packed = begin(first, end, scratch);
        if (sieves) {
          scratch.blocks.resize(0);
          view.walk(base, first, end, scratch.blocks);
          Sieve.move(this, base, scratch.blocks, packed, scratch);
        } else {
          moveBlocks(first, end, packed);
        }
        finish(first, end, scratch);
      }
    }
  }

  /** Makes a system call for each block. */
  private void moveBlocks(long first, long end, ByteBuffer packed) {
    Runnable move = () -> view.walk(0, first, end, new BlockByBlock(packed));
    if (writes) {
      whileWriting(view.low(first, end), view.high(first, end), false, move);
    } else {
      move.run();
    }
  }

  private final class BlockByBlock implements LayoutIndex.Visitor {
    private final ByteBuffer packed;
    private int next;

    BlockByBlock(ByteBuffer packed) {
      this.packed = packed;
    }

    @Override
    public void series(long start, long length, long repeat, long stride) {
      for (long k = 0; k < repeat; k++, next += (int) length) {
        long place = start + k * stride;
        if (writes) {
          storage.write(packed, next, (int) length, place);
        } else {
          storage.read(packed, next, (int) length, place);
        }
      }
    }
  }
}
