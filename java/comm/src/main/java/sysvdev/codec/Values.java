package sysvdev.codec;

import java.io.IOException;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import sysvdev.engine.Element;
import sysvdev.engine.MessagingException;

/**
 * Encodes one object as a <em>head</em> and the long primitive arrays that it holds. Those are
 * <em>detached</em>: the head only lists them, so they can go from array to array with no copy in
 * between. A head without any is an ordinary batch of the {@link Format}.
 */
public final class Values {
  /** The length of the head of a boxed primitive. */
  public static final int BOX_BYTES = Format.HEADER_BYTES + 2 + Long.BYTES;

  /** From here on, moving an array by itself costs less than copying it into the head and out. */
  private static final int LONG_ARRAY_BYTES = 1024;

  private static final int KIND = Format.HEADER_BYTES - 1;
  private static final int TAG = Format.HEADER_BYTES;
  private static final int TABLE_BYTES = TAG + 2 * Integer.BYTES;
  private static final int ENTRY_BYTES = 1 + Integer.BYTES;

  private Values() {}

  static boolean isLongArray(Object value) {
    Class<?> component = value.getClass().getComponentType();
    return component != null && component.isPrimitive() && bytesOf(value) >= LONG_ARRAY_BYTES;
  }

  /** Returns what a primitive array is made of. */
  public static Element elementOf(Object array) {
    return Format.ELEMENTS[Format.baseOf(array.getClass().getComponentType())];
  }

  private static long bytesOf(Object array) {
    return (long) Array.getLength(array) * elementOf(array).bytes();
  }

  /** Appends a value's head, and returns the arrays detached from it. */
  public static List<Object> write(Object value, Bytes out) {
    int box = value == null ? -1 : Format.baseOf(value.getClass()) - Format.FIRST_BOX;
    if (box >= 0 && box < Format.FIRST_BOX) {
      putBox(out.room(BOX_BYTES), Format.ELEMENTS[box], Boxes.bits(value));
      return List.of();
    }
    int start = out.size();
    List<Object> arrays = new ArrayList<>();
    ObjectWriter.write(new Object[] {value}, out, arrays);
    if (!arrays.isEmpty()) {
      int batch = out.size() - start;
      int table = Bytes.checkSize(TABLE_BYTES + (long) ENTRY_BYTES * arrays.size());
      ByteBuffer room = out.room(table);
      System.arraycopy(room.array(), start, room.array(), start + table, batch);
      room.position(start).putInt(table - Integer.BYTES).putInt(0).put(Format.TABLE);
      room.putInt(0).putInt(arrays.size());
      for (Object array : arrays) {
        room.put((byte) elementOf(array).ordinal()).putInt(Array.getLength(array));
      }
      room.position(start + table + batch);
    }
    return arrays;
  }

  /** Puts the head of a boxed primitive into a buffer in native order, and allocates nothing. */
  public static void putBox(ByteBuffer out, Element element, long bits) {
    out.putInt(BOX_BYTES - Integer.BYTES).putInt(1).put(Format.PLAIN);
    out.put((byte) (Format.FIRST_BOX + element.ordinal())).put((byte) 0).putLong(bits);
  }

  /** Returns the element of a head that is a boxed primitive, and otherwise null. */
  public static Element boxed(byte[] head, int from, int to) {
    if (to - from != BOX_BYTES || head[from + KIND] != Format.PLAIN
        || head[from + Format.HEADER_BYTES + 1] != 0) {
      return null;
    }
    int box = head[from + Format.HEADER_BYTES] - Format.FIRST_BOX;
    return box >= 0 && box < Format.FIRST_BOX ? Format.ELEMENTS[box] : null;
  }

  /** Returns the bits of the boxed primitive whose head begins at an index of the buffer. */
  public static long bitsOf(ByteBuffer head, int from) {
    return head.getLong(from + BOX_BYTES - Long.BYTES);
  }

  /** Returns a value as bytes that hold its arrays too. */
  public static byte[] encode(Object value) {
    try (Bytes head = Bytes.borrow()) {
      List<Object> arrays = write(value, head);
      return attach(head.array(), head.size(), arrays);
    }
  }

  /** Returns the head at the start of an array, with the elements of its arrays in their table. */
  public static byte[] attach(byte[] head, int length, List<Object> arrays) {
    long elements = 0;
    for (Object array : arrays) {
      elements += bytesOf(array);
    }
    int size = Bytes.checkSize(length + elements);
    int table = arrays.isEmpty() ? 0 : TABLE_BYTES + ENTRY_BYTES * arrays.size();
    ByteBuffer whole = Bytes.view(new byte[size], 0, size).put(head, 0, table);
    for (Object array : arrays) {
      Primitives.put(whole, elementOf(array), array, 0, Array.getLength(array));
    }
    if (table > 0) {
      whole.putInt(0, whole.position() - Integer.BYTES);
    }
    return whole.put(head, table, length - table).array();
  }

  /** Tells whether bytes of objects begin with a table whose arrays come apart from it. */
  public static boolean lacksArrays(byte[] head, int from, int to) {
    if (to - from < TABLE_BYTES || head[from + KIND] != Format.TABLE) {
      return false;
    }
    ByteBuffer table = Bytes.view(head, from, to);
    long entries = table.getInt(from + TABLE_BYTES - Integer.BYTES);
    return Integer.BYTES + table.getInt(from) == TABLE_BYTES + ENTRY_BYTES * entries;
  }

  /** Returns a new array for each that a head lacks. */
  public static List<Object> blankArrays(byte[] head, int from, int to) {
    try {
      return lacksArrays(head, from, to)
          ? readTable(Bytes.view(head, from + TAG, to))
          : List.of();
    } catch (IOException | RuntimeException e) {
      throw Failures.ofReading(e);
    }
  }

  /** Reads a table from its tag up to the elements, and returns a new array for each entry. */
  static List<Object> readTable(ByteBuffer in) throws IOException {
    in.getInt();
    List<Object> arrays = new ArrayList<>();
    for (int left = in.getInt(); left > 0; left--) {
      int base = in.get();
      if (base < 0 || base >= Format.FIRST_BOX) {
        throw Format.notObjects();
      }
      arrays.add(Format.ELEMENTS[base].newArray(in.getInt()));
    }
    return arrays;
  }

  /** Notes the tag under which its arrays follow in a head at the start of an array. */
  public static void setTag(byte[] head, int tag) {
    Bytes.view(head, 0, TABLE_BYTES).putInt(TAG, tag);
  }

  /** Returns what {@link #setTag} has noted. */
  public static int tagOf(byte[] head) {
    return Bytes.view(head, 0, TABLE_BYTES).getInt(TAG);
  }

  /** Returns what {@link #encode} was given. */
  public static Object decode(byte[] bytes) {
    return read(bytes, 0, bytes.length, List.of());
  }

  /** Makes the value of a head, given the arrays that it lacks. */
  public static Object read(byte[] head, int from, int to, List<Object> arrays) {
    Element box = boxed(head, from, to);
    if (box != null && !Serialization.isFiltered()) {
      return Boxes.of(box, bitsOf(Bytes.view(head, from, to), from));
    }
    int batch = arrays.isEmpty() ? from : from + TABLE_BYTES + ENTRY_BYTES * arrays.size();
    Object[] objects = new ObjectReader(head, batch, to, arrays).readAll();
    if (objects.length != 1) {
      throw new MessagingException(
          "another rank passed " + objects.length + " objects for one value;"
              + " use the same form of the call on every rank");
    }
    return objects[0];
  }
}
