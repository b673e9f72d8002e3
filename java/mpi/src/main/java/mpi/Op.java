package mpi;

import sysvdev.comm.AbstractDatatype;
import sysvdev.comm.AbstractOp;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Reduction;

/** An operation for reductions: a constant of {@link MPI}, or a {@link User_function}. */
public class Op extends AbstractOp {
  /** The number of a built-in operation, or -1. */
  public int opCode;

  /** Null in a built-in operation. */
  private final User_function function;

  Op(Reduction reduction) {
    super(reduction);
    function = null;
    opCode = reduction.ordinal() + 1;
  }

  /**
   * Defines an operation. It is applied in rank order, so it need not commute.
   *
   * @param function what combines two arrays of items
   * @param commute whether the operands may be swapped; ignored
   */
  public Op(User_function function, boolean commute) throws MPIException {
    this(function, commute, -1);
  }

  /**
   * Defines an operation and sets its {@link #opCode}, which has no effect on it.
   *
   * @param function what combines two arrays of items
   * @param commute whether the operands may be swapped; ignored
   * @param opCode a number for the program's own use
   */
  public Op(User_function function, boolean commute, int opCode) throws MPIException {
    super(null);
    if (function == null) {
      throw Calls.failure("Op", "the function is null; pass a User_function");
    }
    this.function = function;
    this.opCode = opCode;
  }

  @Override
  protected final void applyFunction(
      Object in, int inOffset, Object inout, int inoutOffset, int count, AbstractDatatype type) {
    function.Call(in, inOffset, inout, inoutOffset, count, (Datatype) type);
  }

  /** Gives up a user-defined operation. */
  public void free() throws MPIException {
    try {
      freeHandle();
    } catch (MessagingException e) {
      throw Calls.failure("Op.free", e, null);
    }
  }

  /** Exists for programs that call it; the garbage collector needs no help. */
  @Override
  @SuppressWarnings({"deprecation", "removal"})
  public void finalize() throws MPIException {}
}
