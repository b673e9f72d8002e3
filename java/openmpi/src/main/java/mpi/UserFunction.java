package mpi;

import java.nio.ByteBuffer;
import sysvdev.comm.Operand;

/**
 * The function of an {@link Op}. Override either form. Both set each item of the second vector to
 * {@code first op second}, and may be called many times in one reduction, on pieces of the data.
 */
public abstract class UserFunction {
  /** Creates the function. */
  public UserFunction() {}

  /**
   * Combines arrays of the datatype's base element, such as {@code double[]}.
   *
   * @param inVec the items of the lower ranks
   * @param inOutVec the items of the higher ranks, and then the result
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   */
  public void call(Object inVec, Object inOutVec, int count, Datatype type) throws MPIException {
    throw new UnsupportedOperationException(
        getClass().getName() + " overrides neither form of call; override one");
  }

  /**
   * Combines bytes in the machine's order. By default it calls the form on arrays.
   *
   * @param in the items of the lower ranks
   * @param inOut the items of the higher ranks, and then the result
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   */
  public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype type) throws MPIException {
    int length = (type.operandBytes(count) + type.base.bytes() - 1) / type.base.bytes();
    Object result = Operand.read(inOut, type.base, length);
    call(Operand.read(in, type.base, length), result, count, type);
    Operand.write(result, type.base, inOut);
  }
}
