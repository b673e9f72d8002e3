package conformance;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.IntToLongFunction;

/** A buffer to pass to MPI, beside the model of what it should hold. */
final class Store {
  final Object buffer;
  final long[] expected;
  private final Kind kind;

  /** The bits of {@code form} choose an array, or a ByteBuffer's place and byte order. */
  Store(Kind kind, int length, long form, IntToLongFunction contents) {
    this.kind = kind;
    buffer = allocate(kind, length, form);
    expected = new long[length];
    for (int i = 0; i < length; i++) {
      expected[i] = contents.applyAsLong(i);
      kind.set(buffer, i, expected[i]);
    }
  }

  /** Arbitrary bits that any rank can work out. */
  static long noise(long salt, int rank, int index) {
    long bits = (salt + ((long) rank << 32) + index) * 0x9E3779B97F4A7C15L;
    bits = (bits ^ bits >>> 32) * 0xD6E8FEB86659FD93L;
    return bits ^ bits >>> 32;
  }

  /** A store of noise, whose form also differs from rank to rank. */
  static Store noisy(Kind kind, int length, long salt, int rank) {
    return new Store(kind, length, noise(salt, rank, -1), i -> kind.narrow(noise(salt, rank, i)));
  }

  /** Compares every element, so a write outside the message shows too. */
  void verify(String what) {
    for (int i = 0; i < expected.length; i++) {
      if (kind.get(buffer, i) != expected[i]) {
        String form = buffer instanceof ByteBuffer memory ? memory + " " + memory.order() : "array";
        throw new AssertionError(what + " (" + form + ") has " + kind.get(buffer, i) + " at " + i
            + " of " + expected.length + ", not " + expected[i]);
      }
    }
  }

  private static Object allocate(Kind kind, int length, long form) {
    if (kind == Kind.OBJECT || (form & 3) != 0) {
      return Array.newInstance(kind.component, length);
    }
    int bytes = length * kind.bytes;
    int skipped = (int) (form >> 2 & 3);
    ByteBuffer memory = (form & 48) == 0
        ? ByteBuffer.allocate(skipped + bytes) : ByteBuffer.allocateDirect(skipped + bytes);
    return memory.slice(skipped, bytes)
        .order((form & 64) == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
  }
}
