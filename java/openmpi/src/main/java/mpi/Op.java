package mpi;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import sysvdev.comm.AbstractDatatype;
import sysvdev.comm.AbstractOp;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Reduction;

/** An operation for reductions: a constant of {@link MPI}, or a {@link UserFunction}. */
public final class Op extends AbstractOp implements Freeable {
  /** Null in a predefined operation. */
  private final UserFunction function;

  private final boolean commutes;
  private boolean isFreed;

  /** With null it makes REPLACE or NO_OP, which only windows take. */
  Op(Reduction reduction) {
    super(reduction);
    function = null;
    commutes = reduction != null;
  }

  /**
   * Defines an operation. It is always applied in rank order.
   *
   * @param function combines two vectors of items; it must be associative
   * @param commute what {@link #isCommutative} answers
   */
  public Op(UserFunction function, boolean commute) {
    super(null);
    this.function = function;
    commutes = commute;
  }

  @Override
  protected void checkFunction() {
    if (function == null) {
      throw new MessagingException(
          ErrorClass.OP,
          "the operation is REPLACE or NO_OP, or has a null function; pass one such as MPI.SUM");
    }
  }

  @Override
  protected void applyFunction(
      Object in, int inOffset, Object inout, int inoutOffset, int count, AbstractDatatype type) {
    Datatype items = (Datatype) type;
    int length = items.operandBytes(count);
    try {
      function.call(view(in, inOffset, length), view(inout, inoutOffset, length), count, items);
    } catch (MPIException e) {
      throw new Calls.Carrier(e);
    }
  }

  private static ByteBuffer view(Object bytes, int offset, int length) {
    return ByteBuffer.wrap((byte[]) bytes).slice(offset, length).order(ByteOrder.nativeOrder());
  }

  /** Tells whether the order of the operands has no effect. */
  public boolean isCommutative() {
    return commutes;
  }

  @Override
  public void free() throws MPIException {
    Calls.run("Op.free", () -> {
      if (this == MPI.REPLACE || this == MPI.NO_OP) {
        throw new MessagingException(ErrorClass.OP, "it is predefined; free only your own");
      }
      freeHandle();
    });
    isFreed = true;
  }

  /** Tells whether the operation has been freed. */
  public boolean isNull() {
    return isFreed;
  }
}
