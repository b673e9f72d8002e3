package sysvdev.comm;

import sysvdev.engine.Element;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;

/** Derives type maps from datatypes. Arguments that do not count items count elements. */
public final class Datatypes {
  private Datatypes() {}

  /** A handle that no program sees, and so none can free. */
  private static final class Internal extends AbstractDatatype {
    Internal(TypeMap map) {
      super(map, true);
    }
  }

  static AbstractDatatype of(Element element) {
    return new Internal(TypeMap.of(element, 1));
  }

  /** Checks a datatype, and returns a handle that stays usable when the program frees its own. */
  static AbstractDatatype retain(AbstractDatatype type) {
    return new Internal(AbstractDatatype.check(type).map);
  }

  /** Returns the map of a datatype that need not be committed, or throws. */
  public static TypeMap map(AbstractDatatype type) {
    return AbstractDatatype.mapOf(type);
  }

  /** Returns the map of a datatype that can be used, or throws. */
  public static TypeMap committedMap(AbstractDatatype type) {
    return AbstractDatatype.check(type).map;
  }

  /** Returns the map of items that follow one another. */
  public static TypeMap contiguous(int count, AbstractDatatype type) {
    return block(Counts.natural("the count", count), type);
  }

  /** Returns the map of equal blocks whose starts are {@code stride} items apart. */
  public static TypeMap vector(int count, int blocklength, int stride, AbstractDatatype type) {
    return hvector(count, blocklength, stride * AbstractDatatype.mapOf(type).extent(), type);
  }

  /** Returns the map of equal blocks whose starts are {@code stride} elements apart. */
  public static TypeMap hvector(int count, int blocklength, long stride, AbstractDatatype type) {
    TypeMap block = block(Counts.natural("the block length", blocklength), type);
    return new TypeMap().add(block, 0, Counts.natural("the count", count), stride).finish();
  }

  /** Returns the map of blocks at displacements that count items. */
  public static TypeMap indexed(int[] lengths, int[] displacements, AbstractDatatype type) {
    return blocks(lengths, displacements, AbstractDatatype.mapOf(type).extent(), type);
  }

  /** Returns the map of blocks at displacements that count elements. */
  public static TypeMap hindexed(int[] lengths, int[] displacements, AbstractDatatype type) {
    return blocks(lengths, displacements, 1, type);
  }

  /** Returns the map of blocks of several datatypes, which must share their element. */
  public static TypeMap struct(int[] lengths, int[] displacements, AbstractDatatype[] types) {
    checkBlocks(lengths, displacements);
    checkEntries("types", types == null ? -1 : types.length, lengths.length);
    TypeMap map = new TypeMap();
    for (int i = 0; i < lengths.length; i++) {
      TypeMap part = AbstractDatatype.mapOf(types[i]);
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

  /** Returns the map of the same entries within other bounds, which count elements. */
  public static TypeMap resized(AbstractDatatype type, int lowerBound, int extent) {
    return TypeMap.resized(AbstractDatatype.mapOf(type), lowerBound, extent);
  }

  private static TypeMap block(int length, AbstractDatatype type) {
    return new TypeMap().add(AbstractDatatype.mapOf(type), 0, length).finish();
  }

  private static TypeMap blocks(
      int[] lengths, int[] displacements, long unit, AbstractDatatype type) {
    checkBlocks(lengths, displacements);
    // Adding no copies gives even a datatype without blocks its base type.
    TypeMap map = new TypeMap().add(AbstractDatatype.mapOf(type), 0, 0);
    for (int i = 0; i < lengths.length; i++) {
      map.add(type.map, displacements[i] * unit, lengths[i]);
    }
    return map.finish();
  }

  private static void checkBlocks(int[] lengths, int[] displacements) {
    if (lengths == null) {
      throw new MessagingException(
          ErrorClass.ARG, "blocklengths is null; pass one entry for each block");
    }
    checkEntries(
        "displacements", displacements == null ? -1 : displacements.length, lengths.length);
    for (int length : lengths) {
      Counts.natural("a block length", length);
    }
  }

  private static void checkEntries(String name, int entries, int blocks) {
    if (entries < blocks) {
      throw new MessagingException(
          ErrorClass.ARG,
          name + (entries < 0 ? " is null" : " has " + entries + " entries")
              + "; pass one for each of the " + blocks + " block lengths");
    }
  }
}
