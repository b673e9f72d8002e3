package programs.buffers;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Random;

/** An element type, with plain conversions between its arrays and their bytes in native order. */
public enum Primitive {
  BYTE(byte.class, 1),
  BOOLEAN(boolean.class, 1),
  CHAR(char.class, 2),
  SHORT(short.class, 2),
  INT(int.class, 4),
  FLOAT(float.class, 4),
  LONG(long.class, 8),
  DOUBLE(double.class, 8);

  public final int width;
  final Class<?> type;

  Primitive(Class<?> type, int width) {
    this.type = type;
    this.width = width;
  }

  public static Primitive any(Random random) {
    return values()[random.nextInt(values().length)];
  }

  /** Bytes that are a number of any type, and never a NaN; or for booleans 0 and 1. */
  public byte[] noise(int elements, Random random) {
    byte[] bytes = new byte[elements * width];
    random.nextBytes(bytes);
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] &= (byte) (this == BOOLEAN ? 1 : 0x3f);
    }
    return bytes;
  }

  public Object array(byte[] bytes) {
    Object array = Array.newInstance(type, bytes.length / width);
    ByteBuffer from = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
    switch (this) {
      case BYTE -> from.get((byte[]) array);
      case CHAR -> from.asCharBuffer().get((char[]) array);
      case SHORT -> from.asShortBuffer().get((short[]) array);
      case INT -> from.asIntBuffer().get((int[]) array);
      case FLOAT -> from.asFloatBuffer().get((float[]) array);
      case LONG -> from.asLongBuffer().get((long[]) array);
      case DOUBLE -> from.asDoubleBuffer().get((double[]) array);
      default -> {
        for (int i = 0; i < bytes.length; i++) {
          ((boolean[]) array)[i] = bytes[i] != 0;
        }
      }
    }
    return array;
  }

  byte[] bytes(Object array) {
    ByteBuffer to = ByteBuffer.allocate(Array.getLength(array) * width);
    to.order(ByteOrder.nativeOrder());
    switch (this) {
      case BYTE -> to.put((byte[]) array);
      case CHAR -> to.asCharBuffer().put((char[]) array);
      case SHORT -> to.asShortBuffer().put((short[]) array);
      case INT -> to.asIntBuffer().put((int[]) array);
      case FLOAT -> to.asFloatBuffer().put((float[]) array);
      case LONG -> to.asLongBuffer().put((long[]) array);
      case DOUBLE -> to.asDoubleBuffer().put((double[]) array);
      default -> {
        for (boolean value : (boolean[]) array) {
          to.put((byte) (value ? 1 : 0));
        }
      }
    }
    return to.array();
  }

  Buffer view(ByteBuffer bytes) {
    return switch (this) {
      case CHAR -> bytes.asCharBuffer();
      case SHORT -> bytes.asShortBuffer();
      case INT -> bytes.asIntBuffer();
      case FLOAT -> bytes.asFloatBuffer();
      case LONG -> bytes.asLongBuffer();
      case DOUBLE -> bytes.asDoubleBuffer();
      default -> bytes.duplicate().order(bytes.order());
    };
  }

  /** Returns the bytes with those of each element reversed. */
  byte[] swapped(byte[] bytes) {
    byte[] swapped = new byte[bytes.length];
    for (int i = 0; i < bytes.length; i++) {
      swapped[i] = bytes[i ^ width - 1];
    }
    return swapped;
  }
}
