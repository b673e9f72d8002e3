package sysvdev.codec;

import sysvdev.engine.Element;

/** A boxed primitive as 64 bits. */
final class Boxes {
  private Boxes() {}

  /** All NaNs become one, as in a stream. Arrays keep theirs, which spares a pass over them. */
  static long bits(Object box) {
    if (box instanceof Double number) {
      return Double.doubleToLongBits(number);
    } else if (box instanceof Float number) {
      return Float.floatToIntBits(number);
    } else if (box instanceof Boolean flag) {
      return flag ? 1 : 0;
    } else if (box instanceof Character letter) {
      return letter;
    }
    return ((Number) box).longValue();
  }

  /** A stream makes a new box for each one written, where valueOf would merge equal ones. */
  @SuppressWarnings({"deprecation", "removal"})
  static Object of(Element element, long bits) {
    return switch (element) {
      case BYTE -> new Byte((byte) bits);
      case CHAR -> new Character((char) bits);
      case SHORT -> new Short((short) bits);
      case BOOLEAN -> new Boolean(bits != 0);
      case INT -> new Integer((int) bits);
      case LONG -> new Long(bits);
      case FLOAT -> new Float(Float.intBitsToFloat((int) bits));
      default -> new Double(Double.longBitsToDouble(bits));
    };
  }
}
