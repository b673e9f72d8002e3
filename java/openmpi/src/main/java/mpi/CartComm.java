package mpi;

import sysvdev.comm.CartTopology;
import sysvdev.comm.CommFactory;
import sysvdev.comm.Communicator;

/** A communicator whose ranks form a grid, in row-major order. */
public final class CartComm extends Intracomm {
  CartComm(Communicator communicator, Comm parent) {
    super(communicator, parent);
  }

  @Override
  CartComm wrap(Communicator made) {
    return new CartComm(made, this);
  }

  @Override
  public CartComm clone() {
    return (CartComm) super.clone();
  }

  @Override
  public CartComm dup() throws MPIException {
    return (CartComm) super.dup();
  }

  @Override
  public CartComm iDup() throws MPIException {
    return (CartComm) super.iDup();
  }

  @Override
  public CartComm dupWithInfo(Info info) throws MPIException {
    return (CartComm) super.dupWithInfo(info);
  }

  private static CartTopology grid(Communicator on) {
    return (CartTopology) on.topology();
  }

  /** Returns the grid and the caller's coordinates. */
  public CartParms getTopo() throws MPIException {
    return local("getTopo", on ->
        new CartParms(grid(on).dims(), grid(on).periods(), grid(on).coords(on.rank())));
  }

  /**
   * Returns the rank at a place.
   *
   * @param coords one for each dimension; periodic ones wrap around
   */
  public int getRank(int[] coords) throws MPIException {
    return local("getRank", on -> grid(on).rankAt(coords));
  }

  /**
   * Returns the coordinates of a rank.
   *
   * @param rank a rank in this communicator
   */
  public int[] getCoords(int rank) throws MPIException {
    return local("getCoords", on -> grid(on).coords(on.checkRank("rank", rank)));
  }

  /**
   * Returns the caller's two partners in a shift of data.
   *
   * @param direction the dimension, from 0
   * @param disp how many ranks the data moves up that dimension; down if it is negative
   */
  public ShiftParms shift(int direction, int disp) throws MPIException {
    return local("shift", on -> new ShiftParms(
        Wildcards.result(grid(on).neighbour(on.rank(), direction, -(long) disp)),
        Wildcards.result(grid(on).neighbour(on.rank(), direction, disp))));
  }

  /**
   * Splits the grid into smaller ones.
   *
   * @param remainDims whether each dimension stays
   */
  public CartComm sub(boolean[] remainDims) throws MPIException {
    return wrap(recorded("sub", on -> CommFactory.subgrid(on, "sub", remainDims)));
  }

  /**
   * Returns the rank that the caller would have in another grid, or {@link MPI#UNDEFINED}.
   *
   * @param dims the number of ranks along each dimension
   * @param periods whether each dimension wraps around
   */
  public int map(int[] dims, boolean[] periods) throws MPIException {
    return local("map", on -> Wildcards.result(CartTopology.map(on, dims, periods)));
  }

  /**
   * Chooses a grid whose sides are as equal as can be.
   *
   * @param nnodes the number of ranks
   * @param dims the length of each dimension; the call replaces the zeros
   */
  public static void createDims(int nnodes, int[] dims) throws MPIException {
    Calls.run("createDims", () -> CartTopology.fillDims(nnodes, Calls.given("dims", dims)));
  }
}
