package sysvdev.comm;

import java.lang.reflect.Array;
import sysvdev.codec.Bytes;
import sysvdev.codec.ObjectReader;
import sysvdev.codec.ObjectWriter;
import sysvdev.codec.PacketHolder;
import sysvdev.engine.Element;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.Layout;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Region;

/** The items of a buffer that a call names, for the calls that turn them into bytes in Java. */
public record Items(Object buffer, int offset, int count, AbstractDatatype type) {
  private static final Layout BYTES = Layout.of(Element.BYTE);

  public static Items of(Object buffer, int offset, int count, AbstractDatatype type) {
    check(buffer, offset, count, type);
    return new Items(buffer, offset, count, type);
  }

  static Items writable(Object buffer, int offset, int count, AbstractDatatype type) {
    checkWritable(buffer, offset, count, type);
    return new Items(buffer, offset, count, type);
  }

  /** Returns the items' region, or NONE for objects and for a holder of packed data. */
  static Region check(Object buffer, int offset, int count, AbstractDatatype type) {
    if (AbstractDatatype.check(type).element == Element.OBJECT) {
      type.layout.indices(objectsOf(buffer, count).length, offset, count);
      return Region.NONE;
    }
    return type.element == Element.PACKED && buffer instanceof PacketHolder
        ? Region.NONE
        : Region.of(buffer, offset, count, type.layout);
  }

  static void checkWritable(Object buffer, int offset, int count, AbstractDatatype type) {
    check(buffer, offset, count, type).checkWritable();
  }

  private static Object[] objectsOf(Object buffer, int count) {
    if (buffer instanceof Object[] objects) {
      return objects;
    }
    if (buffer == null && count == 0) {
      return new Object[0];
    }
    String remedy = "pass one, such as new Object[] {value}, even for a single value";
    if (buffer == null) {
      remedy = "allocate the array on this rank too";
    } else if (buffer.getClass().isArray()) {
      remedy = "pass the datatype that matches the array, or new Object[] {array} with count 1";
    }
    throw new MessagingException(
        ErrorClass.BUFFER,
        "the buffer is " + (buffer == null ? "null" : "of type " + buffer.getClass().getTypeName())
            + ", but MPI.OBJECT needs an array of objects; " + remedy);
  }

  boolean areObjects() {
    return type.element == Element.OBJECT;
  }

  long elements() {
    return (long) count * type.size;
  }

  /** Returns as many items in a new array of the same kind. */
  Items blank() {
    int length = type.map.span(count);
    Object array =
        areObjects()
            ? Array.newInstance(objectsOf(buffer, count).getClass().getComponentType(), length)
            : type.element.newArray(length);
    return new Items(array, type.map.leastOffset(count), count, type);
  }

  /** Appends the elements in message order. */
  void writeTo(Bytes out) {
    if (areObjects()) {
      Object[] all = objectsOf(buffer, count);
      int[] indices = type.layout.indices(all.length, offset, count);
      Object[] chosen = new Object[indices.length];
      for (int i = 0; i < indices.length; i++) {
        chosen[i] = all[indices[i]];
      }
      ObjectWriter.write(chosen, out);
    } else {
      int length = Bytes.checkSize(type.bytes(count));
      out.room(length);
      region().copyTo(Region.of(out.array(), out.size(), length, BYTES));
      out.resize(out.size() + length);
    }
  }

  /**
   * Fills the first elements from what {@link #writeTo} made, unless there are too many.
   *
   * @return the number of elements that the bytes hold
   */
  int readFrom(byte[] bytes, int from, int to) {
    if (areObjects()) {
      Object[] objects = new ObjectReader(bytes, from, to).readAll();
      if (objects.length <= elements()) {
        store(objects);
      }
      return objects.length;
    }
    int found = (to - from) >> type.shift;
    if (found << type.shift != to - from) {
      throw new MessagingException(
          ErrorClass.TYPE,
          "the packed message has " + (to - from) + " bytes, which is no whole number of "
              + type.element + "; receive it as MPI.PACKED and unpack it");
    }
    if (found <= elements()) {
      Region.of(bytes, from, to - from, BYTES).copyTo(region());
    }
    return found;
  }

  /** Puts objects in the first places, or none if one does not fit the array. */
  void store(Object[] objects) {
    Object[] all = objectsOf(buffer, count);
    Class<?> component = all.getClass().getComponentType();
    for (Object object : objects) {
      if (object != null && !component.isInstance(object)) {
        throw misfit(object.getClass(), component);
      }
    }
    int[] indices = type.layout.indices(all.length, offset, count);
    for (int i = 0; i < objects.length; i++) {
      all[indices[i]] = objects[i];
    }
  }

  private static MessagingException misfit(Class<?> found, Class<?> component) {
    String name = found.getTypeName();
    return new MessagingException(
        ErrorClass.TYPE,
        "the message holds an object of type " + name + ", but the buffer's elements are of type "
            + component.getTypeName()
            + (name.equals(component.getTypeName())
                ? " from another class loader; receive in code from the buffer's loader"
                : "; receive in an array of type " + name + "[] or Object[]"));
  }

  private Region region() {
    return Region.of(buffer, offset, count, type.layout);
  }
}
