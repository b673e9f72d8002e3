package sysvdev.comm;

import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Reduction;

/** An operation for reductions, built in or user-defined. An API's operation extends it. */
public abstract class AbstractOp {
  /** Null in a user-defined operation. */
  final Reduction reduction;

  private boolean freed;

  /** Creates a built-in operation, or with null one that calls {@link #applyFunction}. */
  protected AbstractOp(Reduction reduction) {
    this.reduction = reduction;
  }

  /**
   * Sets each item of {@code inout} to {@code in[i] op inout[i]}. The datatype is the one that the
   * reduction was given, and {@code in} comes from the lower ranks.
   */
  protected abstract void applyFunction(
      Object in, int inOffset, Object inout, int inoutOffset, int count, AbstractDatatype type);

  /** Throws if {@link #applyFunction} would, so that a call fails even where it folds nothing. */
  protected void checkFunction() {}

  /** Makes a user-defined operation unusable. */
  protected final void freeHandle() {
    if (reduction != null) {
      throw new MessagingException(
          ErrorClass.OP, "MPI." + reduction + " is built in; free only your own");
    }
    freed = true;
  }

  /** Checks that an operation can be applied to a datatype, and tells whether it is built in. */
  static boolean isBuiltIn(AbstractOp op, AbstractDatatype type) {
    AbstractDatatype.check(type);
    if (op == null || op.freed) {
      throw new MessagingException(
          ErrorClass.OP,
          "the operation is " + (op == null ? "null" : "freed") + "; pass one such as MPI.SUM");
    }
    Reduction reduction = op.reduction;
    if (reduction == null) {
      op.checkFunction();
      return false;
    }
    if (type.layout.isUntyped()) {
      // The engine knows which operations suit which basic type.
      if (!type.predefined || type.basic == null) {
        throw op.unsuited(type);
      }
      return true;
    }
    boolean needsPairs = reduction == Reduction.MAXLOC || reduction == Reduction.MINLOC;
    if (!type.primitive || needsPairs && type.size % 2 != 0) {
      throw op.unsuited(type);
    }
    return true;
  }

  private MessagingException unsuited(AbstractDatatype type) {
    if (type.layout.isUntyped()) {
      return new MessagingException(
          ErrorClass.OP,
          "MPI." + reduction + " applies only to predefined datatypes of numbers; pass such a"
              + " datatype, or define the operation with new Op(function, commute)");
    }
    return new MessagingException(
        ErrorClass.OP,
        "MPI." + reduction + " does not apply to " + type.element + "; "
            + (type.primitive
                ? "pass pairs of value and index, with a datatype such as MPI.DOUBLE2 or MPI.INT2"
                : "define the operation with new Op(function, commute)"));
  }
}
