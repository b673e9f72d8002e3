package sysvdev;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A thread's native memory for the arguments and results of its calls. A few words of payload cross
 * JNI here too, since pinning an array costs more than the rest of a short send.
 *
 * <pre>
 * payload to send, 64 bytes
 * results of 128 bytes, of which most calls use only the first:
 *    0 outcome   4 source   8 tag   12 element   16 bytes   24 note   32 ticket
 *   64 payload received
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
  static final int TICKET = 32;
  static final int RESULTS = 32;
  static final int FIRST_RESULT = SMALL_BYTES;
  static final int RESULT_BYTES = 128;
  private static final int INCOMING = 64;

  private static final ThreadLocal<Mailbox> OF_THREAD =
      new ThreadLocal<>() {
        @Override
        protected Mailbox initialValue() {
          return new Mailbox();
        }
      };

  final ByteBuffer memory =
      ByteBuffer.allocateDirect(FIRST_RESULT + RESULTS * RESULT_BYTES + SMALL_BYTES)
          .alignedSlice(SMALL_BYTES)
          .order(ByteOrder.nativeOrder());

  /** The address of the first result. */
  final long address = addressOf(memory) + FIRST_RESULT;

  final Thread owner = Thread.currentThread();
  final Envelope envelope = new Envelope(memory, FIRST_RESULT);

  static Mailbox get() {
    return OF_THREAD.get();
  }

  static int result(int nth) {
    return FIRST_RESULT + nth * RESULT_BYTES;
  }

  long incoming() {
    return address + INCOMING;
  }

  /** Copies elements from the array, and returns the address of the copy. */
  long load(Object array, int from, int count) {
    // Setting a loop up costs several times the copy of a single value.
    if (count == 1 && array instanceof double[] doubles) {
      memory.putDouble(0, doubles[from]);
    } else if (count == 1 && array instanceof int[] ints) {
      memory.putInt(0, ints[from]);
    } else if (count == 1 && array instanceof long[] longs) {
      memory.putLong(0, longs[from]);
    } else if (count > 0) {
      loadSeveral(array, from, count);
    }
    return address - FIRST_RESULT;
  }

  private void loadSeveral(Object array, int from, int count) {
    ByteBuffer to = memory;
    if (array instanceof double[] doubles) {
      for (int i = 0; i < count; i++) {
        to.putDouble(8 * i, doubles[from + i]);
      }
    } else if (array instanceof int[] ints) {
      for (int i = 0; i < count; i++) {
        to.putInt(4 * i, ints[from + i]);
      }
    } else if (array instanceof long[] longs) {
      for (int i = 0; i < count; i++) {
        to.putLong(8 * i, longs[from + i]);
      }
    } else if (array instanceof byte[] bytes) {
      to.put(0, bytes, from, count);
    } else {
      loadRare(array, from, count);
    }
  }

  private void loadRare(Object array, int from, int count) {
    for (int i = 0; i < count; i++) {
      if (array instanceof float[] floats) {
        memory.putFloat(4 * i, floats[from + i]);
      } else if (array instanceof char[] chars) {
        memory.putChar(2 * i, chars[from + i]);
      } else if (array instanceof short[] shorts) {
        memory.putShort(2 * i, shorts[from + i]);
      } else {
        memory.put(i, (byte) (((boolean[]) array)[from + i] ? 1 : 0));
      }
    }
  }

  /** Copies a result's elements into the array. */
  void store(int result, Object array, int to, int count) {
    int at = result + INCOMING;
    if (count == 1 && array instanceof double[] doubles) {
      doubles[to] = memory.getDouble(at);
    } else if (count == 1 && array instanceof int[] ints) {
      ints[to] = memory.getInt(at);
    } else if (count == 1 && array instanceof long[] longs) {
      longs[to] = memory.getLong(at);
    } else if (count > 0) {
      storeSeveral(at, array, to, count);
    }
  }

  private void storeSeveral(int at, Object array, int to, int count) {
    ByteBuffer from = memory;
    if (array instanceof double[] doubles) {
      for (int i = 0; i < count; i++) {
        doubles[to + i] = from.getDouble(at + 8 * i);
      }
    } else if (array instanceof int[] ints) {
      for (int i = 0; i < count; i++) {
        ints[to + i] = from.getInt(at + 4 * i);
      }
    } else if (array instanceof long[] longs) {
      for (int i = 0; i < count; i++) {
        longs[to + i] = from.getLong(at + 8 * i);
      }
    } else if (array instanceof byte[] bytes) {
      from.get(at, bytes, to, count);
    } else {
      storeRare(at, array, to, count);
    }
  }

  private void storeRare(int at, Object array, int to, int count) {
    for (int i = 0; i < count; i++) {
      if (array instanceof float[] floats) {
        floats[to + i] = memory.getFloat(at + 4 * i);
      } else if (array instanceof char[] chars) {
        chars[to + i] = memory.getChar(at + 2 * i);
      } else if (array instanceof short[] shorts) {
        shorts[to + i] = memory.getShort(at + 2 * i);
      } else {
        ((boolean[]) array)[to + i] = memory.get(at + i) != 0;
      }
    }
  }

  private static native long addressOf(ByteBuffer direct);
}
