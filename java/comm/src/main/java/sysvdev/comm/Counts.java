package sysvdev.comm;

import sysvdev.engine.Element;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;

/** Checks counts, and converts a message's length between bytes, elements and items. */
public final class Counts {
  /** No count, rank or index; as a colour, no communicator. */
  public static final int UNDEFINED = -1;

  private Counts() {}

  static int natural(String name, int value) {
    if (value < 0) {
      throw new MessagingException(ErrorClass.COUNT, name + " is " + value + "; pass 0 or more");
    }
    return value;
  }

  /** Returns the value, or UNDEFINED if an int cannot hold it. */
  public static int orUndefined(long value) {
    return value == (int) value ? (int) value : UNDEFINED;
  }

  /** Returns the number of items, or UNDEFINED if it is not whole. */
  public static int items(long elements, int itemSize) {
    if (elements == 0) {
      return 0;
    }
    return elements < 0 || itemSize == 0 || elements % itemSize != 0
        ? UNDEFINED
        : orUndefined(elements / itemSize);
  }

  /** Counts a datatype's elements in a message that holds {@code elements} of {@code sent}. */
  public static int elements(Element sent, int elements, int bytes, AbstractDatatype type) {
    Element wanted = AbstractDatatype.check(type).element;
    if (sent == wanted || elements == 0) {
      return elements;
    }
    if (wanted == Element.PACKED || wanted == Element.BYTE) {
      return bytes;
    }
    if (sent == Element.PACKED) {
      return wanted == Element.OBJECT ? UNDEFINED : items(bytes, wanted.bytes());
    }
    throw new MessagingException(
        ErrorClass.TYPE,
        "the message is of " + sent + ", but the datatype of " + wanted
            + "; pass the datatype that was sent");
  }
}
