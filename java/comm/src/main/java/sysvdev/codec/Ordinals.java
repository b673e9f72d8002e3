package sysvdev.codec;

import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Map;

/**
 * Numbers objects by identity, in the order in which they come. An object's first identity hash is
 * a call into the JVM, which costs more than writing a word, so words and boxes are looked up by
 * their contents.
 */
final class Ordinals {
  private static final int LONGEST_WORD = 64;
  private static final int PROBES = 8;
  private static final int MAX_OBJECTS = 1 << 28;
  private static final int GOLDEN_RATIO = 0x9e3779b9;

  private Object[] objects;
  private int count;

  /** One more than an ordinal, or 0. The length is twice that of the objects, a power of two. */
  private int[] slots;

  /** Null, or the objects that found no slot, as happens when many are equal. */
  private Map<Object, Integer> crowded;

  Ordinals(int expected) {
    objects = new Object[Integer.highestOneBit(Math.min(expected, 1 << 16)) * 2];
    slots = new int[2 * objects.length];
  }

  /** Returns the ordinal of an object that has come before. Otherwise adds it, and returns -1. */
  int add(Object object) {
    if (count == objects.length) {
      expect(count);
    }
    int earlier = place(object, count);
    if (earlier < 0) {
      objects[count++] = object;
    }
    return earlier;
  }

  /** Makes room for so many more objects at once. */
  void expect(long more) {
    if (count + more <= objects.length) {
      return;
    }
    if (count + more > MAX_OBJECTS) {
      throw new IllegalArgumentException("there are more than " + MAX_OBJECTS);
    }
    objects = Arrays.copyOf(objects, Integer.highestOneBit((int) (count + more - 1)) * 2);
    slots = new int[2 * objects.length];
    crowded = null;
    for (int ordinal = 0; ordinal < count; ordinal++) {
      place(objects[ordinal], ordinal);
    }
  }

  private int place(Object object, int ordinal) {
    int mask = slots.length - 1;
    int first = hash(object) * GOLDEN_RATIO >>> Integer.numberOfLeadingZeros(mask);
    for (int probe = 0; probe < PROBES; probe++) {
      int slot = first + probe & mask;
      if (slots[slot] == 0) {
        slots[slot] = ordinal + 1;
        return -1;
      } else if (objects[slots[slot] - 1] == object) {
        return slots[slot] - 1;
      }
    }
    if (crowded == null) {
      crowded = new IdentityHashMap<>();
    }
    Integer earlier = crowded.putIfAbsent(object, ordinal);
    return earlier == null ? -1 : earlier;
  }

  private static int hash(Object object) {
    if (object instanceof String word && word.length() <= LONGEST_WORD) {
      return word.hashCode();
    }
    return object instanceof Number box ? box.hashCode() : System.identityHashCode(object);
  }
}
