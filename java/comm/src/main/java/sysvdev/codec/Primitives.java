package sysvdev.codec;

import java.nio.ByteBuffer;
import sysvdev.engine.Element;

/** Copies between primitive arrays and a buffer, advancing the buffer's position. */
public final class Primitives {
  private Primitives() {}

  /** Copies elements of an array to the buffer. */
  public static void put(ByteBuffer out, Element element, Object array, int from, int count) {
    int start = out.position();
    switch (element) {
      case CHAR -> out.asCharBuffer().put((char[]) array, from, count);
      case SHORT -> out.asShortBuffer().put((short[]) array, from, count);
      case INT -> out.asIntBuffer().put((int[]) array, from, count);
      case LONG -> out.asLongBuffer().put((long[]) array, from, count);
      case FLOAT -> out.asFloatBuffer().put((float[]) array, from, count);
      case DOUBLE -> out.asDoubleBuffer().put((double[]) array, from, count);
      case BOOLEAN -> {
        boolean[] flags = (boolean[]) array;
        for (int i = 0; i < count; i++) {
          out.put(start + i, (byte) (flags[from + i] ? 1 : 0));
        }
      }
      default -> out.put((byte[]) array, from, count);
    }
    out.position(start + count * element.bytes());
  }

  /** Fills elements of an array from the buffer. */
  public static void get(ByteBuffer in, Element element, Object array, int from, int count) {
    int start = in.position();
    switch (element) {
      case CHAR -> in.asCharBuffer().get((char[]) array, from, count);
      case SHORT -> in.asShortBuffer().get((short[]) array, from, count);
      case INT -> in.asIntBuffer().get((int[]) array, from, count);
      case LONG -> in.asLongBuffer().get((long[]) array, from, count);
      case FLOAT -> in.asFloatBuffer().get((float[]) array, from, count);
      case DOUBLE -> in.asDoubleBuffer().get((double[]) array, from, count);
      case BOOLEAN -> {
        boolean[] flags = (boolean[]) array;
        for (int i = 0; i < count; i++) {
          flags[from + i] = in.get(start + i) != 0;
        }
      }
      default -> in.get((byte[]) array, from, count);
    }
    in.position(start + count * element.bytes());
  }
}
