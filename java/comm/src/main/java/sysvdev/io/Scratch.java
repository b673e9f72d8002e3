package sysvdev.io;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.BitSet;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import sysvdev.engine.ExposedMemory;

/** The memory of one read or write. It is used again, since only the collector frees it. */
final class Scratch implements AutoCloseable {
  private static final Deque<Scratch> IDLE = new ConcurrentLinkedDeque<>();

  /** A direct buffer that grows. */
  static final class Room {
    private ByteBuffer buffer;

    /** Returns a buffer of at least this length. Its contents stay if it need not grow. */
    ByteBuffer of(int length) {
      if (buffer == null || buffer.capacity() < length) {
        int rounded = Math.max(length, Integer.highestOneBit(length - 1 | 4095) << 1);
        buffer = ByteBuffer.allocateDirect(rounded).order(ByteOrder.nativeOrder());
      }
      return buffer;
    }
  }

  /** The rank's own blocks and their data. */
  final BlockList blocks = new BlockList();

  final Room packed = new Room();

  /** Those of all ranks, in the window of an aggregator. */
  final BlockList gatheredBlocks = new BlockList();

  final Room gathered = new Room();

  /** A window as it is in the file, and which of its bytes are wanted. */
  final Room image = new Room();

  final BitSet wanted = new BitSet();

  /** Null, or the program's buffer. */
  private ExposedMemory exposed;

  private Scratch() {}

  static Scratch borrow() {
    Scratch idle = IDLE.pollFirst();
    return idle == null ? new Scratch() : idle;
  }

  /** Returns the first bytes of the call's direct buffer, valid until this is closed. */
  ByteBuffer expose(Buffer direct, long bytes) {
    if (exposed == null) {
      exposed = ExposedMemory.of(direct, bytes);
    }
    return exposed.bytes();
  }

  @Override
  public void close() {
    if (exposed != null) {
      exposed.leave();
      exposed = null;
    }
    IDLE.addFirst(this);
  }
}
