package mpi;

import java.util.function.Supplier;
import mpjbuf.Type;
import sysvdev.engine.Element;
import sysvdev.engine.Layout;
import sysvdev.engine.MessagingException;

/**
 * Which elements of a buffer make up one item of a message. A datatype has one base type, since its
 * buffer is one array. Sizes, bounds, extents and the displacements of {@link #Hvector}, {@link
 * #Hindexed} and {@link #Struct} count elements of that array, not bytes.
 */
public abstract class Datatype implements Freeable {
  /** The base type: 1 to 8 for BYTE to DOUBLE, 9 for PACKED, 12 for OBJECT, and -1 for none. */
  public int baseType;

  final TypeMap map;
  final Layout layout;
  final Element element;
  final Type bufferType;
  final int size;

  /** The base-2 logarithm of an element's length in bytes. */
  final int shift;

  /** Whether messages go straight between buffer and endpoint: all but OBJECT and PACKED do. */
  final boolean primitive;

  private final boolean predefined;

  /** Why the datatype cannot be used, or null if it can. */
  private String defect;

  private static final class Defined extends Datatype {
    Defined(TypeMap map, boolean predefined) {
      super(map, predefined);
    }
  }

  /** Creates a datatype like {@link MPI#NULL}. The static methods make useful ones. */
  public Datatype() {
    this(new TypeMap().finish(), true);
    baseType = 0;
    defect = "is MPI.NULL; pass one such as MPI.INT";
  }

  private Datatype(TypeMap map, boolean predefined) {
    this.map = map;
    this.predefined = predefined;
    layout = map.layout();
    element = layout.element();
    bufferType = typeOf(element);
    size = layout.size();
    shift = Integer.numberOfTrailingZeros(element.bytes());
    primitive = element != Element.OBJECT && element != Element.PACKED;
    if (primitive) {
      baseType = map.hasElement() ? element.ordinal() + 1 : -1;
    } else {
      baseType = element == Element.PACKED ? 9 : 12;
    }
  }

  static Datatype predefined(TypeMap map) {
    return new Defined(map, true);
  }

  static Datatype none() {
    return new Datatype() {};
  }

  static Type typeOf(Element element) {
    return element == Element.PACKED ? Type.UNDEFINED : Type.getType(element.ordinal());
  }

  /** Returns an argument if it is a datatype that can be used. */
  static Datatype check(Datatype type) {
    if (type == null || type.defect != null) {
      throw unusable(type);
    }
    return type;
  }

  /** Tells whether a datatype is usable, and of neither OBJECT nor PACKED. */
  static boolean isPrimitive(Datatype type) {
    return type != null && type.defect == null && type.primitive;
  }

  private static MessagingException unusable(Datatype type) {
    return new MessagingException(
        "the datatype " + (type == null ? "is null; pass one such as MPI.INT" : type.defect));
  }

  /** Returns a handle that stays usable when this one is freed. */
  Datatype copy() {
    return predefined ? this : new Defined(map, false);
  }

  /** Returns the length in bytes of some items that are not objects. */
  long bytes(int count) {
    return (long) count * size << shift;
  }

  private TypeMap map(String call) {
    if (defect != null) {
      throw Calls.failure(call, unusable(this), null);
    }
    return map;
  }

  /** Returns {@link #baseType}. */
  public int getType() {
    return baseType;
  }

  /** Returns the bytes of data in one item, or 0 for objects, whose length varies. */
  public int getByteSize() {
    return element == Element.OBJECT ? 0 : Status.orUndefined(bytes(1));
  }

  /** Returns the distance from one item to the next, in elements. */
  public int Extent() throws MPIException {
    return (int) map("Extent").extent();
  }

  /** Returns the number of elements in one item. */
  public int Size() throws MPIException {
    return map("Size").layout().size();
  }

  /** Returns the lower bound, in elements. */
  public int Lb() throws MPIException {
    return (int) map("Lb").lowerBound();
  }

  /** Returns the upper bound, in elements. */
  public int Ub() throws MPIException {
    return (int) map("Ub").upperBound();
  }

  /** Checks that the datatype can be used. It is ready from the start, so this is optional. */
  public void Commit() throws MPIException {
    map("Commit");
  }

  /** Gives up a derived datatype. Datatypes made from it and calls under way are unaffected. */
  @Override
  public void free() {
    map("Datatype.free");
    if (predefined) {
      throw Calls.failure("Datatype.free", "the datatype is predefined; free only your own");
    }
    defect = "has been freed; free it after its last use";
  }

  /** Does what {@link #free} does, under mpiJava's name. */
  public void Free() throws MPIException {
    free();
  }

  /** Exists for programs that call it; the garbage collector needs no help. */
  @Override
  @SuppressWarnings({"deprecation", "removal"})
  public void finalize() throws MPIException {}

  /** Makes a datatype of items that follow one another. */
  public static Datatype Contiguous(int count, Datatype oldtype) throws MPIException {
    return derive("Contiguous", () -> block(natural("the count", count), oldtype));
  }

  /** Makes a datatype of equal blocks whose starts are {@code stride} items apart. */
  public static Datatype Vector(int count, int blocklength, int stride, Datatype oldtype)
      throws MPIException {
    return derive(
        "Vector", () -> vector(count, blocklength, stride * check(oldtype).map.extent(), oldtype));
  }

  /** Makes a datatype of equal blocks whose starts are {@code stride} elements apart. */
  public static Datatype Hvector(int count, int blocklength, int stride, Datatype oldtype)
      throws MPIException {
    return derive("Hvector", () -> vector(count, blocklength, stride, oldtype));
  }

  /** Makes a datatype of blocks at displacements that count items. */
  public static Datatype Indexed(int[] blocklengths, int[] displacements, Datatype oldtype)
      throws MPIException {
    return derive(
        "Indexed",
        () -> indexed(blocklengths, displacements, check(oldtype).map.extent(), oldtype));
  }

  /** Makes a datatype of blocks at displacements that count elements. */
  public static Datatype Hindexed(int[] blocklengths, int[] displacements, Datatype oldtype)
      throws MPIException {
    return derive("Hindexed", () -> indexed(blocklengths, displacements, 1, oldtype));
  }

  /**
   * Makes a datatype of blocks of several datatypes, at displacements that count elements. They
   * must share a base type, apart from {@link MPI#LB} and {@link MPI#UB}.
   */
  public static Datatype Struct(int[] blocklengths, int[] displacements, Datatype[] types)
      throws MPIException {
    return derive("Struct", () -> struct(blocklengths, displacements, types));
  }

  private static Datatype derive(String call, Supplier<TypeMap> definition) {
    try {
      return new Defined(definition.get(), false);
    } catch (MessagingException e) {
      throw Calls.failure(call, e, null);
    }
  }

  private static TypeMap block(int length, Datatype type) {
    return new TypeMap().add(check(type).map, 0, length).finish();
  }

  private static TypeMap vector(int count, int blocklength, long stride, Datatype type) {
    TypeMap block = block(natural("the block length", blocklength), type);
    return new TypeMap().add(block, 0, natural("the count", count), stride).finish();
  }

  private static TypeMap indexed(int[] lengths, int[] displacements, long unit, Datatype type) {
    checkBlocks(lengths, displacements);
    // Adding no copies gives even a datatype without blocks its base type.
    TypeMap map = new TypeMap().add(check(type).map, 0, 0);
    for (int i = 0; i < lengths.length; i++) {
      map.add(type.map, displacements[i] * unit, lengths[i]);
    }
    return map.finish();
  }

  private static TypeMap struct(int[] lengths, int[] displacements, Datatype[] types) {
    checkBlocks(lengths, displacements);
    checkEntries("types", types == null ? -1 : types.length, lengths.length);
    TypeMap map = new TypeMap();
    for (int i = 0; i < lengths.length; i++) {
      TypeMap part = check(types[i]).map;
      if (lengths[i] > 0) {
        map.add(part, displacements[i], lengths[i]);
      }
    }
    // Empty blocks give the base type only if no other block does.
    for (int i = 0; i < lengths.length; i++) {
      map.add(types[i].map, 0, 0);
    }
    return map.finish();
  }

  private static void checkBlocks(int[] lengths, int[] displacements) {
    if (lengths == null) {
      throw new MessagingException("blocklengths is null; pass one entry for each block");
    }
    checkEntries(
        "displacements", displacements == null ? -1 : displacements.length, lengths.length);
    for (int length : lengths) {
      natural("a block length", length);
    }
  }

  private static void checkEntries(String name, int entries, int blocks) {
    if (entries < blocks) {
      throw new MessagingException(
          name + (entries < 0 ? " is null" : " has " + entries + " entries")
              + "; pass one for each of the " + blocks + " block lengths");
    }
  }

  static int natural(String name, int value) {
    if (value < 0) {
      throw new MessagingException(name + " is " + value + "; pass 0 or more");
    }
    return value;
  }
}
