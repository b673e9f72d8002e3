package mpjbuf;

import sysvdev.codec.Packet;
import sysvdev.engine.Element;

/** What a section of a {@link Buffer} is made of. The dynamic types act as the plain ones do. */
public final class Type {
  private static final Type[] BY_CODE = new Type[18];

  /** Elements of type {@code byte}. */
  public static final Type BYTE = new Type(0);

  /** Elements of type {@code char}. */
  public static final Type CHAR = new Type(1);

  /** Elements of type {@code short}. */
  public static final Type SHORT = new Type(2);

  /** Elements of type {@code boolean}. */
  public static final Type BOOLEAN = new Type(3);

  /** Elements of type {@code int}. */
  public static final Type INT = new Type(4);

  /** Elements of type {@code long}. */
  public static final Type LONG = new Type(5);

  /** Elements of type {@code float}. */
  public static final Type FLOAT = new Type(6);

  /** Elements of type {@code double}. */
  public static final Type DOUBLE = new Type(7);

  /** Elements of type {@code Object}. */
  public static final Type OBJECT = new Type(8);

  /** As {@link #BYTE}. */
  public static final Type BYTE_DYNAMIC = new Type(9);

  /** As {@link #CHAR}. */
  public static final Type CHAR_DYNAMIC = new Type(10);

  /** As {@link #SHORT}. */
  public static final Type SHORT_DYNAMIC = new Type(11);

  /** As {@link #BOOLEAN}. */
  public static final Type BOOLEAN_DYNAMIC = new Type(12);

  /** As {@link #INT}. */
  public static final Type INT_DYNAMIC = new Type(13);

  /** As {@link #LONG}. */
  public static final Type LONG_DYNAMIC = new Type(14);

  /** As {@link #FLOAT}. */
  public static final Type FLOAT_DYNAMIC = new Type(15);

  /** As {@link #DOUBLE}. */
  public static final Type DOUBLE_DYNAMIC = new Type(16);

  /** No single type. */
  public static final Type UNDEFINED = new Type(17);

  private final int code;

  private Type(int code) {
    this.code = code;
    BY_CODE[code] = this;
  }

  /** Returns the type's number. */
  public int getCode() {
    return code;
  }

  /**
   * Returns the type with the given number.
   *
   * @param code what {@link #getCode} returns
   */
  public static Type getType(int code) {
    return BY_CODE[code];
  }

  Element element() {
    return Packet.elementOf(code);
  }
}
