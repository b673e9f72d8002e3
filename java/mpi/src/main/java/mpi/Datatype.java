package mpi;

import java.util.function.Supplier;
import sysvdev.comm.AbstractDatatype;
import sysvdev.comm.Counts;
import sysvdev.comm.Datatypes;
import sysvdev.comm.TypeMap;
import sysvdev.engine.Element;
import sysvdev.engine.MessagingException;

/**
 * Which elements of a buffer make up one item of a message. A datatype has one base type, since its
 * buffer is one array. Sizes, bounds, extents and the displacements of {@link #Hvector}, {@link
 * #Hindexed} and {@link #Struct} count elements of that array, not bytes.
 */
public abstract class Datatype extends AbstractDatatype implements Freeable {
  /** The base type: 1 to 8 for BYTE to DOUBLE, 9 for PACKED, 12 for OBJECT, and -1 for none. */
  public int baseType;

  private final int byteSize;

  private static final class Defined extends Datatype {
    Defined(TypeMap map, boolean predefined) {
      super(map, predefined);
    }
  }

  /** Creates a datatype like {@link MPI#NULL}. The static methods make useful ones. */
  public Datatype() {
    byteSize = 0;
  }

  private Datatype(TypeMap map, boolean predefined) {
    super(map, predefined);
    Element element = map.layout().element();
    long bytes = (long) map.layout().size() * element.bytes();
    byteSize = element == Element.OBJECT ? 0 : Counts.orUndefined(bytes);
    if (element == Element.PACKED || element == Element.OBJECT) {
      baseType = element == Element.PACKED ? 9 : 12;
    } else {
      baseType = map.hasElement() ? element.ordinal() + 1 : -1;
    }
  }

  static Datatype predefined(TypeMap map) {
    return new Defined(map, true);
  }

  static Datatype none() {
    return new Datatype() {};
  }

  /** Returns the map of an argument, or fails the call if it is no datatype that can be used. */
  static TypeMap map(String call, Datatype type) {
    try {
      return mapOf(type);
    } catch (MessagingException e) {
      throw Calls.failure(call, e, null);
    }
  }

  /** Returns {@link #baseType}. */
  public int getType() {
    return baseType;
  }

  /** Returns the bytes of data in one item, or 0 for objects, whose length varies. */
  public int getByteSize() {
    return byteSize;
  }

  /** Returns the distance from one item to the next, in elements. */
  public int Extent() throws MPIException {
    return (int) map("Extent", this).extent();
  }

  /** Returns the number of elements in one item. */
  public int Size() throws MPIException {
    return map("Size", this).layout().size();
  }

  /** Returns the lower bound, in elements. */
  public int Lb() throws MPIException {
    return (int) map("Lb", this).lowerBound();
  }

  /** Returns the upper bound, in elements. */
  public int Ub() throws MPIException {
    return (int) map("Ub", this).upperBound();
  }

  /** Checks that the datatype can be used. It is ready from the start, so this is optional. */
  public void Commit() throws MPIException {
    map("Commit", this);
  }

  /** Gives up a derived datatype. Datatypes made from it and calls under way are unaffected. */
  @Override
  public void free() {
    try {
      freeHandle();
    } catch (MessagingException e) {
      throw Calls.failure("Datatype.free", e, null);
    }
  }

  /** Does what {@link #free} does, under mpiJava's name. */
  public void Free() throws MPIException {
    free();
  }

  /** Exists for programs that call it; the garbage collector needs no help. */
  @Override
  @SuppressWarnings({"deprecation", "removal"})
  public void finalize() throws MPIException {}

  /**
   * Makes a datatype of items that follow one another.
   *
   * @param count the number of items
   * @param oldtype the datatype of the items that the new one is made of
   */
  public static Datatype Contiguous(int count, Datatype oldtype) throws MPIException {
    return derive("Contiguous", () -> Datatypes.contiguous(count, oldtype));
  }

  /**
   * Makes a datatype of equal blocks whose starts are {@code stride} items apart.
   *
   * @param count the number of blocks
   * @param blocklength the number of items in each block
   * @param stride the distance from the start of one block to that of the next, in items of {@code
   *     oldtype}
   * @param oldtype the datatype of the items that the new one is made of
   */
  public static Datatype Vector(int count, int blocklength, int stride, Datatype oldtype)
      throws MPIException {
    return derive("Vector", () -> Datatypes.vector(count, blocklength, stride, oldtype));
  }

  /**
   * Makes a datatype of equal blocks whose starts are {@code stride} elements apart.
   *
   * @param count the number of blocks
   * @param blocklength the number of items in each block
   * @param stride the distance from the start of one block to that of the next, in elements
   * @param oldtype the datatype of the items that the new one is made of
   */
  public static Datatype Hvector(int count, int blocklength, int stride, Datatype oldtype)
      throws MPIException {
    return derive("Hvector", () -> Datatypes.hvector(count, blocklength, stride, oldtype));
  }

  /**
   * Makes a datatype of blocks at displacements that count items.
   *
   * @param blocklengths for each block, its number of items
   * @param displacements for each block, where it starts, in items of {@code oldtype}
   * @param oldtype the datatype of the items that the new one is made of
   */
  public static Datatype Indexed(int[] blocklengths, int[] displacements, Datatype oldtype)
      throws MPIException {
    return derive("Indexed", () -> Datatypes.indexed(blocklengths, displacements, oldtype));
  }

  /**
   * Makes a datatype of blocks at displacements that count elements.
   *
   * @param blocklengths for each block, its number of items
   * @param displacements for each block, where it starts, in elements
   * @param oldtype the datatype of the items that the new one is made of
   */
  public static Datatype Hindexed(int[] blocklengths, int[] displacements, Datatype oldtype)
      throws MPIException {
    return derive("Hindexed", () -> Datatypes.hindexed(blocklengths, displacements, oldtype));
  }

  /**
   * Makes a datatype of blocks of several datatypes, at displacements that count elements. They
   * must share a base type, apart from {@link MPI#LB} and {@link MPI#UB}.
   *
   * @param blocklengths for each block, its number of items
   * @param displacements for each block, where it starts, in elements
   * @param types for each block, the datatype of its items
   */
  public static Datatype Struct(int[] blocklengths, int[] displacements, Datatype[] types)
      throws MPIException {
    return derive("Struct", () -> Datatypes.struct(blocklengths, displacements, types));
  }

  private static Datatype derive(String call, Supplier<TypeMap> definition) {
    return new Defined(Calls.run(call, definition), false);
  }
}
