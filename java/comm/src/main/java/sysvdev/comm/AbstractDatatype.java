package sysvdev.comm;

import sysvdev.engine.BasicType;
import sysvdev.engine.Element;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.Layout;
import sysvdev.engine.MessagingException;

/** A handle of a {@link TypeMap}. An API's datatype extends it; {@link Datatypes} derives maps. */
public abstract class AbstractDatatype {
  private static final String UNCOMMITTED = "is not committed; call its commit() first";

  final TypeMap map;
  final Layout layout;
  final Element element;
  final int size;

  /** The base-2 logarithm of an element's length in bytes. */
  final int shift;

  /** Whether messages go straight between buffer and endpoint: all but OBJECT and PACKED do. */
  final boolean primitive;

  /** What all entries are, in a datatype that counts bytes; otherwise or if they differ, null. */
  final BasicType basic;

  final boolean predefined;

  /** Why the datatype cannot be used, or null if it can. */
  private String defect;

  /** Creates the null datatype, which every call refuses. */
  protected AbstractDatatype() {
    this("MPI.NULL");
  }

  /** Creates a null datatype of another name. */
  protected AbstractDatatype(String name) {
    this(TypeMap.empty(), true);
    defect = "is " + name + "; pass one such as MPI.INT";
  }

  /** Creates a datatype, which cannot be freed if it is predefined. */
  protected AbstractDatatype(TypeMap map, boolean predefined) {
    this.map = map;
    this.predefined = predefined;
    basic = map.basic();
    layout = map.layout();
    element = layout.element();
    size = layout.size();
    shift = Integer.numberOfTrailingZeros(element.bytes());
    primitive = element != Element.OBJECT && element != Element.PACKED;
  }

  /** Returns an argument if it is a datatype that can be used. */
  static AbstractDatatype check(AbstractDatatype type) {
    if (type == null || type.defect != null) {
      throw unusable(type);
    }
    return type;
  }

  /** Tells whether a datatype is usable, and of neither OBJECT nor PACKED. */
  static boolean isPrimitive(AbstractDatatype type) {
    return type != null && type.defect == null && type.primitive;
  }

  private static MessagingException unusable(AbstractDatatype type) {
    return new MessagingException(
        ErrorClass.TYPE,
        "the datatype " + (type == null ? "is null; pass one such as MPI.INT" : type.defect));
  }

  /** Returns the length in bytes of some items that are not objects. */
  long bytes(int count) {
    return (long) count * size << shift;
  }

  /** Returns the map of a datatype that can be used once it is committed, or throws. */
  protected static TypeMap mapOf(AbstractDatatype type) {
    return type != null && UNCOMMITTED.equals(type.defect) ? type.map : check(type).map;
  }

  /** Sets whether the datatype may be used to communicate, as it may at first. */
  protected final void setCommitted(boolean committed) {
    mapOf(this);
    defect = committed ? null : UNCOMMITTED;
  }

  /** Tells whether the datatype is the null one or has been freed. */
  protected final boolean isNullHandle() {
    return defect != null && !UNCOMMITTED.equals(defect);
  }

  /** Returns the length of a user function's operand, even after {@link #freeHandle}. */
  protected final int paddedReach(int count) {
    return map.paddedReach(count);
  }

  /** Makes the handle unusable. Datatypes made from it and calls under way are unaffected. */
  protected final void freeHandle() {
    mapOf(this);
    if (predefined) {
      throw new MessagingException(
          ErrorClass.TYPE, "the datatype is predefined; free only your own");
    }
    defect = "has been freed; free it after its last use";
  }
}
