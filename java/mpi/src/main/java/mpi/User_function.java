package mpi;

/** The function of a user-defined {@link Op}. It must be associative, and must not communicate. */
public abstract class User_function {
  /** Creates the function. */
  public User_function() {}

  /**
   * Sets each of {@code count} items of {@code inoutvec} to {@code invec[i] op inoutvec[i]}. Both
   * are arrays laid out by the datatype, and {@code invec} comes from the lower ranks. An operand
   * of primitives longer than 32 KiB comes in several pieces of whole items.
   *
   * @param invec the array of left operands
   * @param inoffset the index of the first element in {@code invec}
   * @param inoutvec the array of right operands, and of results
   * @param inoutoffset the index of the first element in {@code inoutvec}
   * @param count the number of items in each array
   * @param datatype the datatype that the reduction was given
   */
  public abstract void Call(
      Object invec, int inoffset, Object inoutvec, int inoutoffset, int count, Datatype datatype)
      throws MPIException;
}
