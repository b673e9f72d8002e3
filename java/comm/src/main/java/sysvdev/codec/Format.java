package sysvdev.codec;

import java.io.IOException;
import java.io.StreamCorruptedException;
import sysvdev.engine.Element;

/**
 * How objects lie in bytes. They form batches, and references are shared within a batch.
 *
 * <pre>
 * batch   int length of the rest, int number of objects, then PLAIN value..., or a stream
 * stream  STANDARD, the JDK's stream | CACHED, the same with each class as a {@link Descriptor}
 * value   NULL | SHARED, int ordinal of an earlier value | byte base, byte dimensions, body
 * body    of an array: int length, elements; of a string: as of a char[]; of a box: 8 bytes
 * </pre>
 *
 * <p>A batch is plain if it holds only strings, boxes, and arrays of those or of primitives.
 */
final class Format {
  static final int HEADER_BYTES = 9;
  static final byte PLAIN = 1;
  static final byte CACHED = 2;
  static final byte STANDARD = 3;
  static final byte NULL = -1;
  static final byte SHARED = -2;

  /** Arrays nested more deeply than this are serialized. */
  static final int MAX_DEPTH = 32;

  /** The primitives and then their boxes are in the order of {@link #ELEMENTS}. */
  static final Class<?>[] BASES = {
    byte.class, char.class, short.class, boolean.class,
    int.class, long.class, float.class, double.class,
    Byte.class, Character.class, Short.class, Boolean.class,
    Integer.class, Long.class, Float.class, Double.class,
    String.class, Object.class
  };

  static final int FIRST_BOX = 8;
  static final int STRING = 16;
  static final int OBJECT = 17;
  static final Element[] ELEMENTS = Element.values();

  private Format() {}

  static IOException notObjects() {
    return new StreamCorruptedException("the bytes at this position were not made from objects");
  }
}
