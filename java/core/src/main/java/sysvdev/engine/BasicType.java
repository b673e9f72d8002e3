package sysvdev.engine;

/**
 * What a built-in operation takes the bytes of a datatype for, where the datatype counts bytes and
 * not the elements of an array. A pair is a value and then an {@code int}, with no gap in a
 * message. The ordinals are part of the {@link Protocol}.
 */
public enum BasicType {
  UNSIGNED_BYTE(1), CHAR(2), SHORT(2), BOOLEAN(1), INT(4), LONG(8), FLOAT(4), DOUBLE(8),
  FLOAT_COMPLEX(8), DOUBLE_COMPLEX(16),
  INT2(8), SHORT_INT(6), LONG_INT(12), FLOAT_INT(8), DOUBLE_INT(12);

  private final int bytes;

  BasicType(int bytes) {
    this.bytes = bytes;
  }

  /**
   * Tells the length of one value in a message.
   *
   * @return the bytes
   */
  public int bytes() {
    return bytes;
  }
}
