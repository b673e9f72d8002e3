package reliability;

/** Message contents that depend on a key and on every position, so any damage shows. */
public final class Payload {
  public static final String WRONG_DATA = "WRONG DATA";

  private Payload() {}

  static long[] of(long key, int length) {
    long[] data = new long[length];
    fill(data, length, key);
    return data;
  }

  static void fill(long[] data, int length, long key) {
    for (int i = 0; i < length; i++) {
      data[i] = word(key, i);
    }
  }

  static void verify(long[] data, int offset, int length, long key) {
    for (int i = 0; i < length; i++) {
      if (data[offset + i] != word(key, i)) {
        throw wrong("word " + i + " of " + length + " in message " + key);
      }
    }
  }

  static void expect(long expected, long actual, String what) {
    if (expected != actual) {
      throw wrong(what + " is " + actual + ", not " + expected);
    }
  }

  static long word(long key, int index) {
    long bits = (key * 0x9E3779B97F4A7C15L + index + 1) * 0xD6E8FEB86659FD93L;
    return bits ^ bits >>> 29;
  }

  private static AssertionError wrong(String what) {
    return new AssertionError(WRONG_DATA + ": " + what);
  }
}
