package mpjbuf;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import sysvdev.codec.Bytes;
import sysvdev.codec.ObjectReader;
import sysvdev.codec.ObjectWriter;
import sysvdev.codec.Packet;
import sysvdev.codec.PacketHolder;
import sysvdev.codec.Primitives;
import sysvdev.engine.Element;
import sysvdev.engine.MessagingException;

/**
 * A message of type {@code MPI.PACKED}: a run of sections, each of one type. Fill it with {@code
 * Comm.Pack}, or with {@link #putSectionHeader} and {@code write}; read it with {@code
 * Comm.Unpack}, or with {@link #getSectionHeader} and {@code read}. It grows as needed, and is sent
 * and received whole.
 */
public class Buffer implements PacketHolder {
  /** What MPJ Express adds to each section, for programs that size buffers with it. */
  public static final int SECTION_OVERHEAD = 8;

  /** What MPJ Express aligns sections to, for programs that size buffers with it. */
  public static final int ALIGNMENT_UNIT = 8;

  private final RawBuffer reservation;
  private final int offset;
  private final int capacity;
  private Packet packet = new Packet();

  /** The section being read, how many of its elements are left, and its objects if it has any. */
  private int section = -1;

  private int remaining;
  private Object[] objects;

  /**
   * Creates an empty buffer.
   *
   * @param capacity the expected size in bytes; the buffer grows as needed
   */
  public Buffer(int capacity) {
    this(BufferFactory.create(capacity), 0, capacity);
  }

  /**
   * Creates an empty buffer from what {@link BufferFactory#create} returned.
   *
   * @param buffer a reservation from {@link BufferFactory#create}
   * @param offset a number of bytes, which only {@link #offset} uses
   * @param capacity the expected size in bytes; the buffer grows as needed
   */
  public Buffer(RawBuffer buffer, int offset, int capacity) {
    this.reservation = buffer;
    this.offset = offset;
    this.capacity = capacity;
  }

  /** Returns the contents. This is for package {@code mpi}, not for programs. */
  @Override
  public final Packet packet() {
    return packet;
  }

  /**
   * Replaces the contents. This is for package {@code mpi}, not for programs.
   *
   * @param contents a message that was received
   */
  @Override
  public final void load(Packet contents) {
    packet = contents;
    rewind();
  }

  private void rewind() {
    section = -1;
    remaining = 0;
    objects = null;
  }

  /** Returns the offset that the constructor was given. */
  public int offset() {
    return offset;
  }

  /** Returns the capacity that the constructor was given. */
  public int getCapacity() {
    return capacity;
  }

  /** Returns the reservation that the buffer was made from. */
  public RawBuffer getStaticBuffer() {
    return reservation;
  }

  /** Returns the length of the contents in bytes. */
  public int getSize() {
    return packet.bytes().size();
  }

  /** Tells whether the buffer is being filled: it has not been committed, sent or received. */
  public boolean isWritable() {
    return !packet.isSealed();
  }

  /** Ends writing, and starts reading at the first section. */
  public void commit() throws BufferException {
    packet.seal();
    rewind();
  }

  /** Empties the buffer for writing. */
  public void clear() throws BufferException {
    free();
  }

  /** Drops the contents. */
  public void free() {
    load(new Packet());
  }

  /**
   * Starts a section. After a commit, send or receive it starts a new message too.
   *
   * @param type what the section's elements are
   */
  public void putSectionHeader(Type type) throws BufferException {
    if (type == null || type == Type.UNDEFINED) {
      throw new IllegalArgumentException("a section needs a type; pass one such as Type.INT");
    }
    if (packet.isSealed()) {
      free();
    }
    packet.begin(type.getCode());
  }

  /** Moves to the next section, and returns its type. */
  public Type getSectionHeader() throws BufferException {
    checkCommitted();
    if (remaining > 0) {
      throw new SectionSizeMismatchException(
          remaining + " elements of the section are unread; read them first");
    }
    if (section + 1 == packet.sections().size()) {
      throw new BufferUnderflowException(
          "all " + (section + 1) + " sections of the buffer have been read");
    }
    Packet.Section next = packet.sections().get(section + 1);
    Type type = Type.getType(next.code());
    if (type == Type.OBJECT) {
      try {
        objects = new ObjectReader(packet.bytes().array(), next.start(), next.end()).readAll();
      } catch (MessagingException e) {
        throw new DynamicBufferException(e.getMessage(), e);
      }
    }
    section++;
    remaining = getSectionSize();
    return type;
  }

  /** Returns the number of elements in the section being read. */
  public int getSectionSize() throws BufferException {
    Packet.Section current = current();
    Element element = Packet.elementOf(current.code());
    return element == Element.OBJECT
        ? objects.length
        : (current.end() - current.start()) / element.bytes();
  }

  /** Returns the number of unread elements in the section being read. */
  public int getRemaining() throws BufferException {
    current();
    return remaining;
  }

  /**
   * Appends elements to the section.
   *
   * @param source the array to read
   * @param from the index of the first element in the array
   * @param count the number of elements
   */
  public void write(byte[] source, int from, int count) throws BufferException {
    append(Element.BYTE, source, from, count);
  }

  /**
   * Appends elements to the section.
   *
   * @param source the array to read
   * @param from the index of the first element in the array
   * @param count the number of elements
   */
  public void write(char[] source, int from, int count) throws BufferException {
    append(Element.CHAR, source, from, count);
  }

  /**
   * Appends elements to the section.
   *
   * @param source the array to read
   * @param from the index of the first element in the array
   * @param count the number of elements
   */
  public void write(short[] source, int from, int count) throws BufferException {
    append(Element.SHORT, source, from, count);
  }

  /**
   * Appends elements to the section.
   *
   * @param source the array to read
   * @param from the index of the first element in the array
   * @param count the number of elements
   */
  public void write(boolean[] source, int from, int count) throws BufferException {
    append(Element.BOOLEAN, source, from, count);
  }

  /**
   * Appends elements to the section.
   *
   * @param source the array to read
   * @param from the index of the first element in the array
   * @param count the number of elements
   */
  public void write(int[] source, int from, int count) throws BufferException {
    append(Element.INT, source, from, count);
  }

  /**
   * Appends elements to the section.
   *
   * @param source the array to read
   * @param from the index of the first element in the array
   * @param count the number of elements
   */
  public void write(long[] source, int from, int count) throws BufferException {
    append(Element.LONG, source, from, count);
  }

  /**
   * Appends elements to the section.
   *
   * @param source the array to read
   * @param from the index of the first element in the array
   * @param count the number of elements
   */
  public void write(float[] source, int from, int count) throws BufferException {
    append(Element.FLOAT, source, from, count);
  }

  /**
   * Appends elements to the section.
   *
   * @param source the array to read
   * @param from the index of the first element in the array
   * @param count the number of elements
   */
  public void write(double[] source, int from, int count) throws BufferException {
    append(Element.DOUBLE, source, from, count);
  }

  /**
   * Appends elements to the section.
   *
   * @param source the array to read
   * @param from the index of the first element in the array
   * @param count the number of elements
   */
  public void write(Object[] source, int from, int count) throws BufferException {
    append(Element.OBJECT, source, from, count);
  }

  /**
   * Reads the next elements of the section.
   *
   * @param target the array to fill
   * @param from the index of the first element in the array
   * @param count the number of elements
   */
  public void read(byte[] target, int from, int count) throws BufferException {
    take(Element.BYTE, target, from, count);
  }

  /**
   * Reads the next elements of the section.
   *
   * @param target the array to fill
   * @param from the index of the first element in the array
   * @param count the number of elements
   */
  public void read(char[] target, int from, int count) throws BufferException {
    take(Element.CHAR, target, from, count);
  }

  /**
   * Reads the next elements of the section.
   *
   * @param target the array to fill
   * @param from the index of the first element in the array
   * @param count the number of elements
   */
  public void read(short[] target, int from, int count) throws BufferException {
    take(Element.SHORT, target, from, count);
  }

  /**
   * Reads the next elements of the section.
   *
   * @param target the array to fill
   * @param from the index of the first element in the array
   * @param count the number of elements
   */
  public void read(boolean[] target, int from, int count) throws BufferException {
    take(Element.BOOLEAN, target, from, count);
  }

  /**
   * Reads the next elements of the section.
   *
   * @param target the array to fill
   * @param from the index of the first element in the array
   * @param count the number of elements
   */
  public void read(int[] target, int from, int count) throws BufferException {
    take(Element.INT, target, from, count);
  }

  /**
   * Reads the next elements of the section.
   *
   * @param target the array to fill
   * @param from the index of the first element in the array
   * @param count the number of elements
   */
  public void read(long[] target, int from, int count) throws BufferException {
    take(Element.LONG, target, from, count);
  }

  /**
   * Reads the next elements of the section.
   *
   * @param target the array to fill
   * @param from the index of the first element in the array
   * @param count the number of elements
   */
  public void read(float[] target, int from, int count) throws BufferException {
    take(Element.FLOAT, target, from, count);
  }

  /**
   * Reads the next elements of the section.
   *
   * @param target the array to fill
   * @param from the index of the first element in the array
   * @param count the number of elements
   */
  public void read(double[] target, int from, int count) throws BufferException {
    take(Element.DOUBLE, target, from, count);
  }

  /**
   * Reads the next elements of the section.
   *
   * @param target the array to fill
   * @param from the index of the first element in the array
   * @param count the number of elements
   */
  public void read(Object[] target, int from, int count) throws BufferException {
    take(Element.OBJECT, target, from, count);
  }

  private void checkCommitted() throws WrongStateException {
    if (!packet.isSealed()) {
      throw new WrongStateException("the buffer is being written; call commit before reading it");
    }
  }

  private Packet.Section current() throws BufferException {
    checkCommitted();
    if (section < 0 || section >= packet.sections().size()) {
      throw new WrongStateException("no section is being read; call getSectionHeader first");
    }
    return packet.sections().get(section);
  }

  private void append(Element element, Object array, int from, int count) throws BufferException {
    List<Packet.Section> sections = packet.sections();
    if (packet.isSealed() || sections.isEmpty()) {
      throw new WrongStateException("no section is being written; call putSectionHeader first");
    }
    check(sections.get(sections.size() - 1), element, array, from, count);
    Bytes bytes = packet.bytes();
    try {
      if (array instanceof Object[] all) {
        ObjectWriter.write(Arrays.copyOfRange(all, from, from + count), bytes);
      } else {
        Primitives.put(bytes.room((long) count * element.bytes()), element, array, from, count);
      }
    } catch (MessagingException e) {
      throw new DynamicBufferException(e.getMessage(), e);
    }
    packet.extend();
  }

  private void take(Element element, Object array, int from, int count) throws BufferException {
    Packet.Section current = current();
    check(current, element, array, from, count);
    if (count > remaining) {
      throw new SectionSizeMismatchException(
          "the count is " + count + ", but the section has " + remaining + " elements left");
    }
    if (element == Element.OBJECT) {
      System.arraycopy(objects, objects.length - remaining, array, from, count);
    } else {
      int position = current.end() - remaining * element.bytes();
      Primitives.get(
          Bytes.view(packet.bytes().array(), position, current.end()), element, array, from, count);
    }
    remaining -= count;
  }

  private static void check(Packet.Section in, Element element, Object array, int from, int count)
      throws BufferException {
    Element expected = Type.getType(in.code()).element();
    if (element != expected) {
      throw new TypeMismatchException(
          "the section is of " + expected + ", but the array of " + element);
    }
    int length = Array.getLength(array);
    if (from < 0 || count < 0 || count > length - from) {
      throw new IllegalArgumentException(
          "offset " + from + " and count " + count + " do not fit an array of " + length);
    }
  }
}
