package sysvdev.comm;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import sysvdev.engine.Element;
import sysvdev.engine.Layout;
import sysvdev.engine.Region;

/** Copies an operand of a user-defined operation between its bytes and a typed array. */
public final class Operand {
  private Operand() {}

  /** Returns an array of so many elements that starts with all the bytes that fit. */
  public static Object read(ByteBuffer bytes, Element element, int length) {
    Object array = element.newArray(length);
    region(bytes).copyTo(region(array, element));
    return array;
  }

  public static void write(Object array, Element element, ByteBuffer bytes) {
    region(array, element).copyTo(region(bytes));
  }

  private static Region region(ByteBuffer bytes) {
    return Region.of(bytes, 0, bytes.capacity(), Layout.UNTYPED);
  }

  private static Region region(Object array, Element element) {
    return Region.of(array, 0, Array.getLength(array), Layout.of(element));
  }
}
