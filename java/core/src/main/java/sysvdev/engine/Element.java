package sysvdev.engine;

import java.lang.reflect.Array;

/** What a message is made of. The ordinals are part of the {@link Protocol}. */
public enum Element {
  /** Elements of a {@code byte[]}. */
  BYTE(0, byte[].class),
  /** Elements of a {@code char[]}. */
  CHAR(1, char[].class),
  /** Elements of a {@code short[]}. */
  SHORT(1, short[].class),
  /** Elements of a {@code boolean[]}. */
  BOOLEAN(0, boolean[].class),
  /** Elements of an {@code int[]}. */
  INT(2, int[].class),
  /** Elements of a {@code long[]}. */
  LONG(3, long[].class),
  /** Elements of a {@code float[]}. */
  FLOAT(2, float[].class),
  /** Elements of a {@code double[]}. */
  DOUBLE(3, double[].class),
  /** Bytes that a front has made from objects. */
  OBJECT(0, byte[].class),
  /** Bytes that a front has packed from other elements. */
  PACKED(0, byte[].class);

  static final Element[] BY_CODE = values();

  final int shift;
  final Class<?> arrayClass;

  Element(int shift, Class<?> arrayClass) {
    this.shift = shift;
    this.arrayClass = arrayClass;
  }

  /** Returns the element of a class of primitive arrays, or null for any other class. */
  static Element ofArray(Class<?> type) {
    for (Element element : BY_CODE) {
      if (element.arrayClass == type) {
        return element;
      }
    }
    return null;
  }

  /**
   * Tells the size of one element.
   *
   * @return the size in bytes
   */
  public int bytes() {
    return 1 << shift;
  }

  /**
   * Makes an array that holds such elements.
   *
   * @param length the number of elements
   * @return a primitive array
   */
  public Object newArray(int length) {
    return Array.newInstance(arrayClass.getComponentType(), length);
  }
}
