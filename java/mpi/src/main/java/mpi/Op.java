package mpi;

import sysvdev.engine.MessagingException;
import sysvdev.engine.Reduction;

/** An operation for reductions: a constant of {@link MPI}, or a {@link User_function}. */
public class Op {
  /** The number of a built-in operation, or -1. */
  public int opCode;

  /** One of these two is null. */
  final Reduction reduction;

  final User_function function;
  private boolean freed;

  Op(Reduction reduction) {
    this.reduction = reduction;
    function = null;
    opCode = reduction.ordinal() + 1;
  }

  /** Defines an operation. It is applied in rank order, so it need not commute. */
  public Op(User_function function, boolean commute) throws MPIException {
    this(function, commute, -1);
  }

  /** Defines an operation and sets its {@link #opCode}, which has no effect on it. */
  public Op(User_function function, boolean commute, int opCode) throws MPIException {
    if (function == null) {
      throw Calls.failure("Op", "the function is null; pass a User_function");
    }
    reduction = null;
    this.function = function;
    this.opCode = opCode;
  }

  /** Gives up a user-defined operation. */
  public void free() throws MPIException {
    if (reduction != null) {
      throw Calls.failure("Op.free", "MPI." + reduction + " is built in; free only your own");
    }
    freed = true;
  }

  /** Exists for programs that call it; the garbage collector needs no help. */
  @Override
  @SuppressWarnings({"deprecation", "removal"})
  public void finalize() throws MPIException {}

  /** Checks that an operation can be applied to a datatype, and tells whether it is built in. */
  static boolean isBuiltIn(Op op, Datatype type) {
    Datatype.check(type);
    if (op == null || op.freed) {
      throw new MessagingException(
          "the operation is " + (op == null ? "null" : "freed") + "; pass one such as MPI.SUM");
    }
    Reduction reduction = op.reduction;
    if (reduction == null) {
      return false;
    }
    boolean needsPairs = reduction == Reduction.MAXLOC || reduction == Reduction.MINLOC;
    if (!type.primitive || needsPairs && type.size % 2 != 0) {
      throw op.unsuited(type);
    }
    return true;
  }

  private MessagingException unsuited(Datatype type) {
    return new MessagingException(
        "MPI." + reduction + " does not apply to " + type.element + "; "
            + (type.primitive
                ? "pass pairs of value and index, with a datatype such as MPI.DOUBLE2 or MPI.INT2"
                : "define the operation with new Op(function, commute)"));
  }
}
