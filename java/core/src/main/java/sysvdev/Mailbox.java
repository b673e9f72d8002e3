package sysvdev;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A thread's native memory for the arguments and results of its calls. A few words of payload cross
 * JNI here too, since pinning an array costs more than the rest of a short send.
 *
 * <pre>
 *   0 outcome   4 source   8 tag   12 element   16 bytes   24 note
 *  64 payload to send
 * 128 payload received
 * </pre>
 */
final class Mailbox {
  static final int SMALL_BYTES = 64;
  static final int OUTCOME = 0;
  static final int SOURCE = 4;
  static final int TAG = 8;
  static final int ELEMENT = 12;
  static final int BYTES = 16;
  static final int NOTE = 24;
  private static final int OUTGOING = 64;
  private static final int INCOMING = 128;

  private static final ThreadLocal<Mailbox> OF_THREAD =
      new ThreadLocal<>() {
        @Override
        protected Mailbox initialValue() {
          return new Mailbox();
        }
      };

  final ByteBuffer memory =
      ByteBuffer.allocateDirect(INCOMING + 2 * SMALL_BYTES)
          .alignedSlice(SMALL_BYTES)
          .order(ByteOrder.nativeOrder());
  final long address = addressOf(memory);
  final Envelope envelope = new Envelope(memory);

  static Mailbox get() {
    return OF_THREAD.get();
  }

  long incoming() {
    return address + INCOMING;
  }

  /** Copies elements from the array, and returns the address of the copy. */
  long load(Object array, int from, int count) {
    ByteBuffer to = memory;
    if (array instanceof double[] doubles) {
      for (int i = 0; i < count; i++) {
        to.putDouble(OUTGOING + 8 * i, doubles[from + i]);
      }
    } else if (array instanceof int[] ints) {
      for (int i = 0; i < count; i++) {
        to.putInt(OUTGOING + 4 * i, ints[from + i]);
      }
    } else if (array instanceof long[] longs) {
      for (int i = 0; i < count; i++) {
        to.putLong(OUTGOING + 8 * i, longs[from + i]);
      }
    } else if (array instanceof byte[] bytes) {
      to.put(OUTGOING, bytes, count == 0 ? 0 : from, count);
    } else {
      loadRare(array, from, count);
    }
    return address + OUTGOING;
  }

  private void loadRare(Object array, int from, int count) {
    for (int i = 0; i < count; i++) {
      if (array instanceof float[] floats) {
        memory.putFloat(OUTGOING + 4 * i, floats[from + i]);
      } else if (array instanceof char[] chars) {
        memory.putChar(OUTGOING + 2 * i, chars[from + i]);
      } else if (array instanceof short[] shorts) {
        memory.putShort(OUTGOING + 2 * i, shorts[from + i]);
      } else {
        memory.put(OUTGOING + i, (byte) (((boolean[]) array)[from + i] ? 1 : 0));
      }
    }
  }

  /** Copies received elements into the array. */
  void store(Object array, int to, int count) {
    ByteBuffer from = memory;
    if (array instanceof double[] doubles) {
      for (int i = 0; i < count; i++) {
        doubles[to + i] = from.getDouble(INCOMING + 8 * i);
      }
    } else if (array instanceof int[] ints) {
      for (int i = 0; i < count; i++) {
        ints[to + i] = from.getInt(INCOMING + 4 * i);
      }
    } else if (array instanceof long[] longs) {
      for (int i = 0; i < count; i++) {
        longs[to + i] = from.getLong(INCOMING + 8 * i);
      }
    } else if (array instanceof byte[] bytes) {
      from.get(INCOMING, bytes, count == 0 ? 0 : to, count);
    } else {
      storeRare(array, to, count);
    }
  }

  private void storeRare(Object array, int to, int count) {
    for (int i = 0; i < count; i++) {
      if (array instanceof float[] floats) {
        floats[to + i] = memory.getFloat(INCOMING + 4 * i);
      } else if (array instanceof char[] chars) {
        chars[to + i] = memory.getChar(INCOMING + 2 * i);
      } else if (array instanceof short[] shorts) {
        shorts[to + i] = memory.getShort(INCOMING + 2 * i);
      } else {
        ((boolean[]) array)[to + i] = memory.get(INCOMING + i) != 0;
      }
    }
  }

  private static native long addressOf(ByteBuffer direct);
}
