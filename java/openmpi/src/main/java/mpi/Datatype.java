package mpi;

import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import sysvdev.comm.AbstractDatatype;
import sysvdev.comm.Attributes;
import sysvdev.comm.Datatypes;
import sysvdev.comm.Keyvals;
import sysvdev.comm.TypeMap;
import sysvdev.engine.BasicType;
import sysvdev.engine.Element;

/**
 * Which bytes of a buffer make up one item of a message. Sizes and bounds are reported in base
 * elements: those of the datatype that this one was made from, and bytes in a struct or a pair.
 */
public final class Datatype extends AbstractDatatype implements Freeable, Cloneable {
  final Element base;
  private final Attributes attributes = new Attributes();
  private volatile String name;
  private boolean isCommitted = true;

  /** Creates DATATYPE_NULL. */
  Datatype() {
    super("MPI.DATATYPE_NULL");
    base = Element.BYTE;
  }

  /** Creates a predefined datatype, under its name in C. */
  Datatype(BasicType basic, Element base, String name) {
    super(TypeMap.of(basic), true);
    this.base = base;
    this.name = name;
  }

  private Datatype(TypeMap map, Element base, boolean committed) {
    super(map, false);
    this.base = base;
    name = "";
    isCommitted = committed;
    setCommitted(committed);
  }

  /** Returns the map, in bytes, of a datatype that need not be committed, or throws. */
  static TypeMap map(Datatype type) {
    return mapOf(type);
  }

  private int inBase(String call, ToLongFunction<TypeMap> bytes) throws MPIException {
    return Calls.get(call, () -> (int) (bytes.applyAsLong(map(this)) / base.bytes()));
  }

  /** Returns the bytes of some items in a reduction, during which the datatype may be freed. */
  int operandBytes(int count) {
    return paddedReach(count);
  }

  /** Returns where an item starts, in base elements from its origin. */
  public int getLb() throws MPIException {
    return inBase("getLb", TypeMap::lowerBound);
  }

  /** Returns the distance from one item to the next, in base elements. */
  public int getExtent() throws MPIException {
    return inBase("getExtent", TypeMap::extent);
  }

  /** Returns where an item's data starts, in base elements from its origin. */
  public int getTrueLb() throws MPIException {
    return inBase("getTrueLb", TypeMap::trueLowerBound);
  }

  /** Returns the span of an item's data, in base elements. */
  public int getTrueExtent() throws MPIException {
    return inBase("getTrueExtent", TypeMap::trueExtent);
  }

  /** Returns the amount of data in an item, in base elements. */
  public int getSize() throws MPIException {
    return inBase("Datatype.getSize", map -> map.layout().size());
  }

  /** Makes the datatype usable in communication. */
  public void commit() throws MPIException {
    Calls.run("commit", () -> setCommitted(true));
    isCommitted = true;
  }

  @Override
  public void free() throws MPIException {
    Calls.run("Datatype.free", this::freeHandle);
  }

  /** Tells whether this is DATATYPE_NULL or has been freed. */
  public boolean isNull() {
    return isNullHandle();
  }

  /** Does what {@link #dup} does, and fails with an unchecked exception. */
  @Override
  public Datatype clone() {
    try {
      return dup();
    } catch (MPIException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /** Returns a copy with the same attributes, which is committed if this one is. */
  public Datatype dup() throws MPIException {
    Datatype copy = Calls.get("Datatype.dup", () -> new Datatype(map(this), base, isCommitted));
    attributes.copyTo(copy.attributes);
    return copy;
  }

  private static Datatype derive(String call, Datatype old, Supplier<TypeMap> map)
      throws MPIException {
    return new Datatype(Calls.get(call, map), old.base, false);
  }

  /**
   * Makes the datatype of items that follow one another.
   *
   * @param count the number of items
   * @param oldType the datatype of the items that make up the new one
   */
  public static Datatype createContiguous(int count, Datatype oldType) throws MPIException {
    return derive("createContiguous", oldType, () -> Datatypes.contiguous(count, oldType));
  }

  /**
   * Makes the datatype of equal blocks at equal distances.
   *
   * @param count the number of blocks
   * @param blockLength the number of items in each block
   * @param stride the distance from one block's start to the next, in extents of the old datatype
   * @param oldType the datatype of the items that make up the new one
   */
  public static Datatype createVector(int count, int blockLength, int stride, Datatype oldType)
      throws MPIException {
    return derive(
        "createVector", oldType, () -> Datatypes.vector(count, blockLength, stride, oldType));
  }

  /**
   * Makes the datatype of equal blocks at equal distances.
   *
   * @param count the number of blocks
   * @param blockLength the number of items in each block
   * @param stride the distance from one block's start to the next, in bytes
   * @param oldType the datatype of the items that make up the new one
   */
  public static Datatype createHVector(int count, int blockLength, int stride, Datatype oldType)
      throws MPIException {
    return derive(
        "createHVector", oldType, () -> Datatypes.hvector(count, blockLength, stride, oldType));
  }

  /**
   * Makes the datatype of any blocks.
   *
   * @param blockLengths the number of items in each block
   * @param displacements where each block starts, in extents of the old datatype
   * @param oldType the datatype of the items that make up the new one
   */
  public static Datatype createIndexed(int[] blockLengths, int[] displacements, Datatype oldType)
      throws MPIException {
    return derive(
        "createIndexed", oldType, () -> Datatypes.indexed(blockLengths, displacements, oldType));
  }

  /**
   * Makes the datatype of any blocks.
   *
   * @param blockLengths the number of items in each block
   * @param displacements where each block starts, in bytes
   * @param oldType the datatype of the items that make up the new one
   */
  public static Datatype createHIndexed(int[] blockLengths, int[] displacements, Datatype oldType)
      throws MPIException {
    return derive(
        "createHIndexed", oldType, () -> Datatypes.hindexed(blockLengths, displacements, oldType));
  }

  /**
   * Makes the datatype of blocks of several datatypes. Its base element is the byte.
   *
   * @param blockLengths the number of items in each block
   * @param displacements where each block starts, in bytes
   * @param types the datatype of each block's items
   */
  public static Datatype createStruct(int[] blockLengths, int[] displacements, Datatype[] types)
      throws MPIException {
    return derive("createStruct", MPI.BYTE, () -> {
      TypeMap map = Datatypes.struct(blockLengths, displacements, types);
      return map.hasElement() ? map : Datatypes.contiguous(0, MPI.BYTE);
    });
  }

  /**
   * Makes a datatype with the same data and other bounds.
   *
   * @param oldType the datatype of the items that make up the new one
   * @param lb where an item starts, in bytes from its origin
   * @param extent the distance from one item to the next, in bytes
   */
  public static Datatype createResized(Datatype oldType, int lb, int extent) throws MPIException {
    return derive("createResized", oldType, () -> Datatypes.resized(oldType, lb, extent));
  }

  /**
   * Names the datatype on this rank.
   *
   * @param name any text; the first 63 characters are kept
   */
  public void setName(String name) throws MPIException {
    this.name = Calls.get("Datatype.setName", () -> {
      map(this);
      return Names.checked(name);
    });
  }

  /** Returns the name, which is empty in a new datatype. */
  public String getName() throws MPIException {
    Calls.get("Datatype.getName", () -> map(this));
    return name;
  }

  /** Makes a key for the attributes of datatypes. */
  public static int createKeyval() throws MPIException {
    return Calls.get("createKeyval", Keyvals.DATATYPE::create);
  }

  /**
   * Gives up a key.
   *
   * @param keyval a key from {@link #createKeyval}
   */
  public static void freeKeyval(int keyval) throws MPIException {
    Calls.run("freeKeyval", () -> Keyvals.DATATYPE.free(keyval));
  }

  /**
   * Stores a copy of a value on this rank.
   *
   * @param keyval a key from {@link #createKeyval}
   * @param value anything that is Serializable
   */
  public void setAttr(int keyval, Object value) throws MPIException {
    Calls.run("setAttr", () -> Keyvals.DATATYPE.set(attributes(), keyval, value));
  }

  /**
   * Returns a copy of the value, or null if none is set.
   *
   * @param keyval a key from {@link #createKeyval}
   */
  public Object getAttr(int keyval) throws MPIException {
    return Calls.get("getAttr", () -> Keyvals.DATATYPE.get(attributes(), keyval));
  }

  /**
   * Removes a value.
   *
   * @param keyval a key from {@link #createKeyval}
   */
  public void deleteAttr(int keyval) throws MPIException {
    Calls.run("deleteAttr", () -> Keyvals.DATATYPE.delete(attributes(), keyval));
  }

  private Attributes attributes() {
    map(this);
    return attributes;
  }
}
