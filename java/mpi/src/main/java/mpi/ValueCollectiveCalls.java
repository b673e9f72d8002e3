package mpi;

import java.util.Collections;
import java.util.List;
import java.util.function.BinaryOperator;
import sysvdev.comm.Communicator;
import sysvdev.comm.Session;
import sysvdev.comm.ValueCollectives;
import sysvdev.comm.ValueReductions;
import sysvdev.engine.Collective;
import sysvdev.engine.Element;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Recorder;

/**
 * The collectives of {@link Intracomm} that take and return values. Bcast has a form for each
 * number, since Java would otherwise widen it to another type.
 */
abstract class ValueCollectiveCalls extends Comm {
  /** Made at first use. */
  private ValueCollectives moves;

  private ValueReductions reductions;

  ValueCollectiveCalls() {}

  ValueCollectiveCalls(Communicator communicator) {
    super(communicator);
  }

  private ValueCollectives moves(Communicator on) {
    if (moves == null) {
      moves = new ValueCollectives(on);
    }
    return moves;
  }

  private ValueReductions reductions(Communicator on) {
    if (reductions == null) {
      reductions = new ValueReductions(on);
    }
    return reductions;
  }

  /**
   * Returns the root's value: at the root the same object, and elsewhere a copy.
   *
   * @param <T> the type of the value
   * @param value any serializable object, or null; ignored except at the root
   * @param root the rank that has the data
   */
  public <T> T Bcast(T value, int root) throws MPIException {
    return Calls.cast(collective("Bcast", on -> moves(on).bcast("Bcast", root, value)));
  }

  /**
   * Returns the root's {@code int}.
   *
   * @param value the number; ignored except at the root
   * @param root the rank that has the data
   */
  public int Bcast(int value, int root) throws MPIException {
    return (int) bcast(Element.INT, value, root);
  }

  /**
   * Returns the root's {@code long}.
   *
   * @param value the number; ignored except at the root
   * @param root the rank that has the data
   */
  public long Bcast(long value, int root) throws MPIException {
    return bcast(Element.LONG, value, root);
  }

  /**
   * Returns the root's {@code double}.
   *
   * @param value the number; ignored except at the root
   * @param root the rank that has the data
   */
  public double Bcast(double value, int root) throws MPIException {
    return Double.longBitsToDouble(bcast(Element.DOUBLE, Double.doubleToRawLongBits(value), root));
  }

  /**
   * Returns the root's {@code float}.
   *
   * @param value the number; ignored except at the root
   * @param root the rank that has the data
   */
  public float Bcast(float value, int root) throws MPIException {
    return Float.intBitsToFloat((int) bcast(Element.FLOAT, Float.floatToRawIntBits(value), root));
  }

  /**
   * Returns the root's {@code char}.
   *
   * @param value the number; ignored except at the root
   * @param root the rank that has the data
   */
  public char Bcast(char value, int root) throws MPIException {
    return (char) bcast(Element.CHAR, value, root);
  }

  /**
   * Returns the root's {@code short}.
   *
   * @param value the number; ignored except at the root
   * @param root the rank that has the data
   */
  public short Bcast(short value, int root) throws MPIException {
    return (short) bcast(Element.SHORT, value, root);
  }

  /**
   * Returns the root's {@code byte}.
   *
   * @param value the number; ignored except at the root
   * @param root the rank that has the data
   */
  public byte Bcast(byte value, int root) throws MPIException {
    return (byte) bcast(Element.BYTE, value, root);
  }

  private long bcast(Element element, long bits, int root) {
    Communicator on = usable("Bcast");
    long start = Recorder.enter();
    try {
      return moves(on).bcast("Bcast", root, element, bits);
    } catch (MessagingException e) {
      throw failure("Bcast", e);
    } finally {
      Session.leave(start);
    }
  }

  /**
   * Returns copies of all ranks' values in rank order at the root, and null elsewhere.
   *
   * @param <T> the type of the values
   * @param value any serializable object, or null
   * @param root the rank that gets the result
   */
  public <T> List<T> Gather(T value, int root) throws MPIException {
    return move("Gather", Collective.GATHER, root, Collections.singletonList(value));
  }

  /**
   * Deals the root's list out: returns a copy of its value i at rank i.
   *
   * @param <T> the type of the values
   * @param values one value for each rank; ignored except at the root
   * @param root the rank that has the data
   */
  public <T> T Scatter(List<? extends T> values, int root) throws MPIException {
    return this.<T>move("Scatter", Collective.SCATTER, root, values).get(0);
  }

  /**
   * Returns copies of all ranks' values, in rank order.
   *
   * @param <T> the type of the values
   * @param value any serializable object, or null
   */
  public <T> List<T> Allgather(T value) throws MPIException {
    return move("Allgather", Collective.ALLGATHER, 0, Collections.singletonList(value));
  }

  /**
   * Sends value j of the list to rank j, and returns the values received, in rank order.
   *
   * @param <T> the type of the values
   * @param values one value for each rank
   */
  public <T> List<T> Alltoall(List<? extends T> values) throws MPIException {
    return move("Alltoall", Collective.ALLTOALL, 0, values);
  }

  private <T> List<T> move(String name, Collective call, int root, List<? extends T> values) {
    return Calls.cast(collective(name, on -> moves(on).move(name, call, root, values)));
  }

  /**
   * Combines an {@code int} from each rank. Returns the result at the root, and 0 elsewhere.
   *
   * @param value this rank's operand
   * @param op how two operands are combined, such as {@link MPI#SUM}
   * @param root the rank that gets the result
   */
  public int Reduce(int value, Op op, int root) throws MPIException {
    return reduce("Reduce", Collective.REDUCE, root, value, op);
  }

  /**
   * Combines a {@code long} from each rank. Returns the result at the root, and 0 elsewhere.
   *
   * @param value this rank's operand
   * @param op how two operands are combined, such as {@link MPI#SUM}
   * @param root the rank that gets the result
   */
  public long Reduce(long value, Op op, int root) throws MPIException {
    return reduce("Reduce", Collective.REDUCE, root, value, op);
  }

  /**
   * Combines a {@code double} from each rank. Returns the result at the root, and 0 elsewhere.
   *
   * @param value this rank's operand
   * @param op how two operands are combined, such as {@link MPI#SUM}
   * @param root the rank that gets the result
   */
  public double Reduce(double value, Op op, int root) throws MPIException {
    return reduce("Reduce", Collective.REDUCE, root, value, op);
  }

  /**
   * Combines a {@code boolean} from each rank. Returns the result at the root, and false elsewhere.
   *
   * @param value this rank's operand
   * @param op how two operands are combined, such as {@link MPI#LAND}
   * @param root the rank that gets the result
   */
  public boolean Reduce(boolean value, Op op, int root) throws MPIException {
    return reduce("Reduce", Collective.REDUCE, root, value, op);
  }

  /**
   * Combines a value from each rank. Returns the result at the root, and null elsewhere.
   *
   * @param <T> the type of the values
   * @param value this rank's operand: any serializable object, or null
   * @param function an associative function. It is given copies, the first from the lower ranks,
   *     and may change and return either.
   * @param root the rank that gets the result
   */
  public <T> T Reduce(T value, BinaryOperator<T> function, int root) throws MPIException {
    return fold("Reduce", Collective.REDUCE, root, value, function);
  }

  /**
   * Combines an {@code int} from each rank, and returns the same result on all.
   *
   * @param value this rank's operand
   * @param op how two operands are combined, such as {@link MPI#SUM}
   */
  public int Allreduce(int value, Op op) throws MPIException {
    return reduce("Allreduce", Collective.ALLREDUCE, 0, value, op);
  }

  /**
   * Combines a {@code long} from each rank, and returns the same result on all.
   *
   * @param value this rank's operand
   * @param op how two operands are combined, such as {@link MPI#SUM}
   */
  public long Allreduce(long value, Op op) throws MPIException {
    return reduce("Allreduce", Collective.ALLREDUCE, 0, value, op);
  }

  /**
   * Combines a {@code double} from each rank, and returns the same result on all.
   *
   * @param value this rank's operand
   * @param op how two operands are combined, such as {@link MPI#SUM}
   */
  public double Allreduce(double value, Op op) throws MPIException {
    return reduce("Allreduce", Collective.ALLREDUCE, 0, value, op);
  }

  /**
   * Combines a {@code boolean} from each rank, and returns the same result on all.
   *
   * @param value this rank's operand
   * @param op how two operands are combined, such as {@link MPI#LAND}
   */
  public boolean Allreduce(boolean value, Op op) throws MPIException {
    return reduce("Allreduce", Collective.ALLREDUCE, 0, value, op);
  }

  /**
   * Combines a value from each rank, and returns the same result on all.
   *
   * @param <T> the type of the values
   * @param value this rank's operand: any serializable object, or null
   * @param function an associative function. It is given copies, the first from the lower ranks,
   *     and may change and return either.
   */
  public <T> T Allreduce(T value, BinaryOperator<T> function) throws MPIException {
    return fold("Allreduce", Collective.ALLREDUCE, 0, value, function);
  }

  /**
   * Combines an {@code int} from each of ranks 0 to i, and returns the result at rank i.
   *
   * @param value this rank's operand
   * @param op how two operands are combined, such as {@link MPI#SUM}
   */
  public int Scan(int value, Op op) throws MPIException {
    return reduce("Scan", Collective.SCAN, 0, value, op);
  }

  /**
   * Combines a {@code long} from each of ranks 0 to i, and returns the result at rank i.
   *
   * @param value this rank's operand
   * @param op how two operands are combined, such as {@link MPI#SUM}
   */
  public long Scan(long value, Op op) throws MPIException {
    return reduce("Scan", Collective.SCAN, 0, value, op);
  }

  /**
   * Combines a {@code double} from each of ranks 0 to i, and returns the result at rank i.
   *
   * @param value this rank's operand
   * @param op how two operands are combined, such as {@link MPI#SUM}
   */
  public double Scan(double value, Op op) throws MPIException {
    return reduce("Scan", Collective.SCAN, 0, value, op);
  }

  /**
   * Combines a {@code boolean} from each of ranks 0 to i, and returns the result at rank i.
   *
   * @param value this rank's operand
   * @param op how two operands are combined, such as {@link MPI#LAND}
   */
  public boolean Scan(boolean value, Op op) throws MPIException {
    return reduce("Scan", Collective.SCAN, 0, value, op);
  }

  /**
   * Combines a value from each of ranks 0 to i, and returns the result at rank i.
   *
   * @param <T> the type of the values
   * @param value this rank's operand: any serializable object, or null
   * @param function an associative function. It is given copies, the first from the lower ranks,
   *     and may change and return either.
   */
  public <T> T Scan(T value, BinaryOperator<T> function) throws MPIException {
    return fold("Scan", Collective.SCAN, 0, value, function);
  }

  /**
   * Combines an {@code int} from each of the ranks before the caller. Rank 0 gets the identity of a
   * built-in operation, such as 0 for SUM and 1 for PROD, and otherwise 0.
   *
   * @param value this rank's operand
   * @param op how two operands are combined, such as {@link MPI#SUM}
   */
  public int Exscan(int value, Op op) throws MPIException {
    return reduce("Exscan", Collective.EXSCAN, 0, value, op);
  }

  /**
   * Combines a {@code long} from each of the ranks before the caller. Rank 0 gets the identity of a
   * built-in operation, such as 0 for SUM and 1 for PROD, and otherwise 0.
   *
   * @param value this rank's operand
   * @param op how two operands are combined, such as {@link MPI#SUM}
   */
  public long Exscan(long value, Op op) throws MPIException {
    return reduce("Exscan", Collective.EXSCAN, 0, value, op);
  }

  /**
   * Combines a {@code double} from each of the ranks before the caller. Rank 0 gets the identity of
   * a built-in operation, such as 0 for SUM and 1 for PROD, and otherwise 0.
   *
   * @param value this rank's operand
   * @param op how two operands are combined, such as {@link MPI#SUM}
   */
  public double Exscan(double value, Op op) throws MPIException {
    return reduce("Exscan", Collective.EXSCAN, 0, value, op);
  }

  /**
   * Combines a {@code boolean} from each of the ranks before the caller. Rank 0 gets true for LAND
   * and BAND, and otherwise false.
   *
   * @param value this rank's operand
   * @param op how two operands are combined, such as {@link MPI#LAND}
   */
  public boolean Exscan(boolean value, Op op) throws MPIException {
    return reduce("Exscan", Collective.EXSCAN, 0, value, op);
  }

  /**
   * Combines a value from each of the ranks before the caller. Rank 0 gets null.
   *
   * @param <T> the type of the values
   * @param value this rank's operand: any serializable object, or null
   * @param function an associative function. It is given copies, the first from the lower ranks,
   *     and may change and return either.
   */
  public <T> T Exscan(T value, BinaryOperator<T> function) throws MPIException {
    return fold("Exscan", Collective.EXSCAN, 0, value, function);
  }

  private <T> T fold(String name, Collective call, int root, T value, BinaryOperator<T> function) {
    return collective(name, on -> reductions(on).fold(name, call, root, value, function));
  }

  private int reduce(String name, Collective call, int root, int value, Op op) {
    return (int) reduce(name, call, root, MPI.INT, value, op);
  }

  private long reduce(String name, Collective call, int root, long value, Op op) {
    return reduce(name, call, root, MPI.LONG, value, op);
  }

  private double reduce(String name, Collective call, int root, double value, Op op) {
    long bits = Double.doubleToRawLongBits(value);
    return Double.longBitsToDouble(reduce(name, call, root, MPI.DOUBLE, bits, op));
  }

  private boolean reduce(String name, Collective call, int root, boolean value, Op op) {
    return reduce(name, call, root, MPI.BOOLEAN, value ? 1 : 0, op) != 0;
  }

  private long reduce(String name, Collective call, int root, Datatype type, long bits, Op op) {
    Communicator on = usable(name);
    long start = Recorder.enter();
    try {
      return reductions(on).reduce(name, call, root, type, bits, op);
    } catch (MessagingException e) {
      throw failure(name, e);
    } finally {
      Session.leave(start);
    }
  }
}
