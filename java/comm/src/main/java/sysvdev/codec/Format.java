package sysvdev.codec;

import java.io.IOException;
import java.io.StreamCorruptedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import sysvdev.engine.Element;

/**
 * How objects lie in bytes. They form batches, and references are shared within a batch.
 *
 * <pre>
 * batch   int length of the rest, int number of objects, then PLAIN value..., a stream or a table
 * stream  STANDARD, the JDK's stream | CACHED, the same with each class as a {@link Descriptor}
 * table   TABLE, int tag, int number of arrays, (byte base, int length)..., perhaps their elements
 * value   NULL | SHARED, int ordinal of an earlier value | DETACHED, int index in the table
 *         | byte base, byte dimensions, body | RECORD, class, (8 bytes or a value)...
 * class   int ordinal among the batch's; if it is new, the string of a {@link RecordDescriptor}
 * body    of an array, list or set: int length, elements; of a map: int size, (key, value)...;
 *         of a string: as of a char[], or else int ~length, a byte for each; of a box: 8 bytes
 * </pre>
 *
 * <p>A batch is plain if it holds only strings, boxes, arrays of those or of primitives, records
 * and the three everyday collections. A table has no objects: it lists the arrays that {@link
 * Values} has detached from the next batch.
 */
final class Format {
  static final int HEADER_BYTES = 9;
  static final byte PLAIN = 1;
  static final byte CACHED = 2;
  static final byte STANDARD = 3;
  static final byte TABLE = 4;
  static final byte NULL = -1;
  static final byte SHARED = -2;
  static final byte DETACHED = -3;
  static final byte RECORD = -4;

  /** Values nested more deeply than this are serialized. */
  static final int MAX_DEPTH = 32;

  /** The primitives and then their boxes are in the order of {@link #ELEMENTS}. */
  static final Class<?>[] BASES = {
    byte.class, char.class, short.class, boolean.class,
    int.class, long.class, float.class, double.class,
    Byte.class, Character.class, Short.class, Boolean.class,
    Integer.class, Long.class, Float.class, Double.class,
    ArrayList.class, HashSet.class, HashMap.class, Object.class, String.class
  };

  static final int FIRST_BOX = 8;
  static final int LIST = 16;
  static final int SET = 17;
  static final int MAP = 18;
  static final int OBJECT = 19;
  static final int STRING = 20;
  static final Element[] ELEMENTS = Element.values();

  private Format() {}

  /** Returns the index of a class in {@link #BASES}, or -1. */
  static int baseOf(Class<?> type) {
    int base = STRING;
    while (base >= 0 && BASES[base] != type) {
      base--;
    }
    return base;
  }

  static IOException notObjects() {
    return new StreamCorruptedException("the bytes at this position were not made from objects");
  }
}
