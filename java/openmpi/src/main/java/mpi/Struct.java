package mpi;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * The layout of a record of mixed fields in a byte buffer. A subclass adds its fields as it is
 * constructed, and has an inner subclass of {@link Data} that reads and writes them. Fields follow
 * one another with no padding; the extent is rounded up to the widest.
 */
public abstract class Struct {
  private final List<Field> fields = new ArrayList<>();
  private int end;
  private int extent;

  /** Made at its first use, which ends the adding of fields. */
  private volatile Datatype type;

  private record Field(int offset, int count, Datatype type) {}

  /** Creates a layout without fields. */
  public Struct() {}

  /** Creates the layout of a predefined datatype. */
  Struct(Datatype type) {
    extent = extentOf(type);
    this.type = type;
  }

  /** Returns the distance from one record to the next, in bytes. */
  public final int getExtent() throws MPIException {
    getType();
    return extent;
  }

  private static int extentOf(Datatype type) {
    return (int) Datatype.map(type).extent();
  }

  /** Returns the committed datatype of one record. */
  public final Datatype getType() throws MPIException {
    if (type == null) {
      Datatype made = Datatype.createStruct(
          fields.stream().mapToInt(Field::count).toArray(),
          fields.stream().mapToInt(Field::offset).toArray(),
          fields.stream().map(Field::type).toArray(Datatype[]::new));
      made.commit();
      extent = extentOf(made);
      type = made;
    }
    return type;
  }

  /** Returns a new instance of the subclass's {@link Data}. */
  protected abstract Data newData();

  @SuppressWarnings("unchecked") // The caller names the class that its newData makes.
  private <T extends Data> T view(ByteBuffer buffer, int offset) {
    Data data = newData();
    data.buffer = buffer;
    data.offset = offset;
    return (T) data;
  }

  /**
   * Returns a view of the first record.
   *
   * @param <T> the class that {@link #newData} makes
   * @param buffer the bytes that hold the records, from index 0
   */
  public final <T extends Data> T getData(ByteBuffer buffer) throws MPIException {
    return getData(buffer, 0);
  }

  /**
   * Returns a view of a record, in the buffer's byte order.
   *
   * @param <T> the class that {@link #newData} makes
   * @param buffer the bytes that hold the records, from index 0
   * @param index the record's place, from 0
   */
  public final <T extends Data> T getData(ByteBuffer buffer, int index) throws MPIException {
    return view(buffer, Math.multiplyExact(index, getExtent()));
  }

  /**
   * Returns a view of the first record.
   *
   * @param <T> the class that {@link #newData} makes
   * @param array the bytes that hold the records, in the machine's order
   */
  public final <T extends Data> T getData(byte[] array) throws MPIException {
    return getData(array, 0);
  }

  /**
   * Returns a view of a record.
   *
   * @param <T> the class that {@link #newData} makes
   * @param array the bytes that hold the records, in the machine's order
   * @param index the record's place, from 0
   */
  public final <T extends Data> T getData(byte[] array, int index) throws MPIException {
    return getData(ByteBuffer.wrap(array).order(ByteOrder.nativeOrder()), index);
  }

  /**
   * Leaves a gap before the next field.
   *
   * @param offset where that starts, in bytes
   */
  public final Struct setOffset(int offset) {
    checkOpen();
    if (offset < end) {
      throw new IllegalArgumentException(
          "the offset is " + offset + ", but the fields reach " + end + "; pass that or more");
    }
    end = offset;
    return this;
  }

  private void checkOpen() {
    if (type != null) {
      throw new AssertionError("the struct is in use already; add all fields before its first use");
    }
  }

  private int add(Datatype fieldType, int count) {
    checkOpen();
    int offset = end;
    end = Math.addExact(offset, Math.multiplyExact(count, extentOf(fieldType)));
    fields.add(new Field(offset, count, fieldType));
    return offset;
  }

  /** Adds a byte, and returns its offset in bytes. */
  public final int addByte() {
    return addByte(1);
  }

  /**
   * Adds an array of bytes, and returns its offset in bytes.
   *
   * @param count the length of the array
   */
  public final int addByte(int count) {
    return add(MPI.BYTE, count);
  }

  /** Adds a char, and returns its offset in bytes. */
  public final int addChar() {
    return addChar(1);
  }

  /**
   * Adds an array of chars, and returns its offset in bytes.
   *
   * @param count the length of the array
   */
  public final int addChar(int count) {
    return add(MPI.CHAR, count);
  }

  /** Adds a short, and returns its offset in bytes. */
  public final int addShort() {
    return addShort(1);
  }

  /**
   * Adds an array of shorts, and returns its offset in bytes.
   *
   * @param count the length of the array
   */
  public final int addShort(int count) {
    return add(MPI.SHORT, count);
  }

  /** Adds an int, and returns its offset in bytes. */
  public final int addInt() {
    return addInt(1);
  }

  /**
   * Adds an array of ints, and returns its offset in bytes.
   *
   * @param count the length of the array
   */
  public final int addInt(int count) {
    return add(MPI.INT, count);
  }

  /** Adds a long, and returns its offset in bytes. */
  public final int addLong() {
    return addLong(1);
  }

  /**
   * Adds an array of longs, and returns its offset in bytes.
   *
   * @param count the length of the array
   */
  public final int addLong(int count) {
    return add(MPI.LONG, count);
  }

  /** Adds a float, and returns its offset in bytes. */
  public final int addFloat() {
    return addFloat(1);
  }

  /**
   * Adds an array of floats, and returns its offset in bytes.
   *
   * @param count the length of the array
   */
  public final int addFloat(int count) {
    return add(MPI.FLOAT, count);
  }

  /** Adds a double, and returns its offset in bytes. */
  public final int addDouble() {
    return addDouble(1);
  }

  /**
   * Adds an array of doubles, and returns its offset in bytes.
   *
   * @param count the length of the array
   */
  public final int addDouble(int count) {
    return add(MPI.DOUBLE, count);
  }

  /**
   * Adds an inner record, and returns its offset in bytes.
   *
   * @param struct the layout of the inner record
   */
  public final int addStruct(Struct struct) throws MPIException {
    return addStruct(struct, 1);
  }

  /**
   * Adds an array of inner records, and returns its offset in bytes.
   *
   * @param struct the layout of the inner record
   * @param count the length of the array
   */
  public final int addStruct(Struct struct, int count) throws MPIException {
    return addData(struct.getType(), count);
  }

  /**
   * Adds an item of any datatype, and returns its offset in bytes.
   *
   * @param type the datatype of one item
   */
  public final int addData(Datatype type) throws MPIException {
    return addData(type, 1);
  }

  /**
   * Adds an array of items of any datatype, and returns its offset in bytes.
   *
   * @param type the datatype of one item
   * @param count the length of the array
   */
  public final int addData(Datatype type, int count) throws MPIException {
    return Calls.get("addData", () -> add(type, count));
  }

  /** A view of one record. */
  public abstract class Data {
    private ByteBuffer buffer;
    private int offset;

    /** Creates a view, which {@link Struct#getData} then points at a record. */
    public Data() {}

    /** Returns the bytes from this record's start on. */
    public final ByteBuffer getBuffer() {
      return from(offset);
    }

    private ByteBuffer from(int start) {
      return buffer.duplicate().clear().position(start).slice().order(buffer.order());
    }

    /**
     * Reads a byte.
     *
     * @param field the field's offset in bytes, as the method that added it returned
     */
    protected final byte getByte(int field) {
      return buffer.get(offset + field);
    }

    /**
     * Reads an element of an array of bytes.
     *
     * @param field the field's offset in bytes, as the method that added it returned
     * @param index the place in the array, from 0
     */
    protected final byte getByte(int field, int index) {
      return getByte(field + index);
    }

    /**
     * Writes a byte.
     *
     * @param field the field's offset in bytes, as the method that added it returned
     * @param value what to store
     */
    protected final void putByte(int field, byte value) {
      buffer.put(offset + field, value);
    }

    /**
     * Writes an element of an array of bytes.
     *
     * @param field the field's offset in bytes, as the method that added it returned
     * @param index the place in the array, from 0
     * @param value what to store
     */
    protected final void putByte(int field, int index, byte value) {
      putByte(field + index, value);
    }

    /**
     * Reads a char.
     *
     * @param field the field's offset in bytes, as the method that added it returned
     */
    protected final char getChar(int field) {
      return buffer.getChar(offset + field);
    }

    /**
     * Reads an element of an array of chars.
     *
     * @param field the field's offset in bytes, as the method that added it returned
     * @param index the place in the array, from 0
     */
    protected final char getChar(int field, int index) {
      return getChar(field + index * Character.BYTES);
    }

    /**
     * Writes a char.
     *
     * @param field the field's offset in bytes, as the method that added it returned
     * @param value what to store
     */
    protected final void putChar(int field, char value) {
      buffer.putChar(offset + field, value);
    }

    /**
     * Writes an element of an array of chars.
     *
     * @param field the field's offset in bytes, as the method that added it returned
     * @param index the place in the array, from 0
     * @param value what to store
     */
    protected final void putChar(int field, int index, char value) {
      putChar(field + index * Character.BYTES, value);
    }

    /**
     * Reads a short.
     *
     * @param field the field's offset in bytes, as the method that added it returned
     */
    protected final short getShort(int field) {
      return buffer.getShort(offset + field);
    }

    /**
     * Reads an element of an array of shorts.
     *
     * @param field the field's offset in bytes, as the method that added it returned
     * @param index the place in the array, from 0
     */
    protected final short getShort(int field, int index) {
      return getShort(field + index * Short.BYTES);
    }

    /**
     * Writes a short.
     *
     * @param field the field's offset in bytes, as the method that added it returned
     * @param value what to store
     */
    protected final void putShort(int field, short value) {
      buffer.putShort(offset + field, value);
    }

    /**
     * Writes an element of an array of shorts.
     *
     * @param field the field's offset in bytes, as the method that added it returned
     * @param index the place in the array, from 0
     * @param value what to store
     */
    protected final void putShort(int field, int index, short value) {
      putShort(field + index * Short.BYTES, value);
    }

    /**
     * Reads an int.
     *
     * @param field the field's offset in bytes, as the method that added it returned
     */
    protected final int getInt(int field) {
      return buffer.getInt(offset + field);
    }

    /**
     * Reads an element of an array of ints.
     *
     * @param field the field's offset in bytes, as the method that added it returned
     * @param index the place in the array, from 0
     */
    protected final int getInt(int field, int index) {
      return getInt(field + index * Integer.BYTES);
    }

    /**
     * Writes an int.
     *
     * @param field the field's offset in bytes, as the method that added it returned
     * @param value what to store
     */
    protected final void putInt(int field, int value) {
      buffer.putInt(offset + field, value);
    }

    /**
     * Writes an element of an array of ints.
     *
     * @param field the field's offset in bytes, as the method that added it returned
     * @param index the place in the array, from 0
     * @param value what to store
     */
    protected final void putInt(int field, int index, int value) {
      putInt(field + index * Integer.BYTES, value);
    }

    /**
     * Reads a long.
     *
     * @param field the field's offset in bytes, as the method that added it returned
     */
    protected final long getLong(int field) {
      return buffer.getLong(offset + field);
    }

    /**
     * Reads an element of an array of longs.
     *
     * @param field the field's offset in bytes, as the method that added it returned
     * @param index the place in the array, from 0
     */
    protected final long getLong(int field, int index) {
      return getLong(field + index * Long.BYTES);
    }

    /**
     * Writes a long.
     *
     * @param field the field's offset in bytes, as the method that added it returned
     * @param value what to store
     */
    protected final void putLong(int field, long value) {
      buffer.putLong(offset + field, value);
    }

    /**
     * Writes an element of an array of longs.
     *
     * @param field the field's offset in bytes, as the method that added it returned
     * @param index the place in the array, from 0
     * @param value what to store
     */
    protected final void putLong(int field, int index, long value) {
      putLong(field + index * Long.BYTES, value);
    }

    /**
     * Reads a float.
     *
     * @param field the field's offset in bytes, as the method that added it returned
     */
    protected final float getFloat(int field) {
      return buffer.getFloat(offset + field);
    }

    /**
     * Reads an element of an array of floats.
     *
     * @param field the field's offset in bytes, as the method that added it returned
     * @param index the place in the array, from 0
     */
    protected final float getFloat(int field, int index) {
      return getFloat(field + index * Float.BYTES);
    }

    /**
     * Writes a float.
     *
     * @param field the field's offset in bytes, as the method that added it returned
     * @param value what to store
     */
    protected final void putFloat(int field, float value) {
      buffer.putFloat(offset + field, value);
    }

    /**
     * Writes an element of an array of floats.
     *
     * @param field the field's offset in bytes, as the method that added it returned
     * @param index the place in the array, from 0
     * @param value what to store
     */
    protected final void putFloat(int field, int index, float value) {
      putFloat(field + index * Float.BYTES, value);
    }

    /**
     * Reads a double.
     *
     * @param field the field's offset in bytes, as the method that added it returned
     */
    protected final double getDouble(int field) {
      return buffer.getDouble(offset + field);
    }

    /**
     * Reads an element of an array of doubles.
     *
     * @param field the field's offset in bytes, as the method that added it returned
     * @param index the place in the array, from 0
     */
    protected final double getDouble(int field, int index) {
      return getDouble(field + index * Double.BYTES);
    }

    /**
     * Writes a double.
     *
     * @param field the field's offset in bytes, as the method that added it returned
     * @param value what to store
     */
    protected final void putDouble(int field, double value) {
      buffer.putDouble(offset + field, value);
    }

    /**
     * Writes an element of an array of doubles.
     *
     * @param field the field's offset in bytes, as the method that added it returned
     * @param index the place in the array, from 0
     * @param value what to store
     */
    protected final void putDouble(int field, int index, double value) {
      putDouble(field + index * Double.BYTES, value);
    }

    /**
     * Returns a view of an inner record.
     *
     * @param <S> its layout
     * @param <D> its view
     * @param struct the layout of the inner record
     * @param field the field's offset in bytes, as the method that added it returned
     */
    protected final <S extends Struct, D extends Struct.Data> D getData(S struct, int field) {
      return getData(struct, field, 0);
    }

    /**
     * Returns a view of one of an array of records.
     *
     * @param <S> its layout
     * @param <D> its view
     * @param struct the layout of the inner record
     * @param field the field's offset in bytes, as the method that added it returned
     * @param index the place in the array, from 0
     */
    protected final <S extends Struct, D extends Struct.Data> D getData(
        S struct, int field, int index) {
      Struct inner = struct;
      return inner.view(buffer, offset + field + index * inner.extent);
    }

    /**
     * Returns the bytes from the start of a field that {@link Struct#addData} has added.
     *
     * @param type the datatype of one item
     * @param field the field's offset in bytes, as the method that added it returned
     */
    protected final ByteBuffer getBuffer(Datatype type, int field) {
      return from(offset + field);
    }

    /**
     * Returns the bytes from the start of an item in such an array.
     *
     * @param type the datatype of one item
     * @param field the field's offset in bytes, as the method that added it returned
     * @param index the place in the array, from 0
     */
    protected final ByteBuffer getBuffer(Datatype type, int field, int index) throws MPIException {
      return from(offset + field + index * Calls.get("getBuffer", () -> extentOf(type)));
    }
  }
}
