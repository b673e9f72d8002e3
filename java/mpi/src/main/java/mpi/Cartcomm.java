package mpi;

import sysvdev.comm.CartTopology;
import sysvdev.comm.CommFactory;
import sysvdev.comm.Communicator;
import sysvdev.engine.MessagingException;

/** A communicator whose ranks form a grid, in row-major order. */
public class Cartcomm extends Intracomm {
  Cartcomm(Communicator communicator) {
    super(communicator);
  }

  @Override
  Comm wrap(Communicator copy) {
    return new Cartcomm(copy);
  }

  private static CartTopology grid(Communicator on) {
    return (CartTopology) on.topology();
  }

  /** Returns the grid and the caller's coordinates. */
  public CartParms Get() throws MPIException {
    Communicator on = queryable("Get");
    CartTopology grid = grid(on);
    return new CartParms(grid.dims(), grid.periods(), grid.coords(on.rank()));
  }

  /**
   * Returns the rank at some coordinates. In periodic dimensions they wrap around.
   *
   * @param coords the position along each dimension, from 0
   */
  public int Rank(int[] coords) throws MPIException {
    return local("Rank", on -> grid(on).rankAt(coords));
  }

  /**
   * Returns a rank's coordinates.
   *
   * @param rank a rank of this communicator
   */
  public int[] Coords(int rank) throws MPIException {
    return local("Coords", on -> grid(on).coords(on.checkRank("rank", rank)));
  }

  /**
   * Returns the ranks {@code disp} steps before and after the caller along a dimension.
   *
   * @param direction the dimension, from 0
   * @param disp the number of steps, which may be negative
   */
  public ShiftParms Shift(int direction, int disp) throws MPIException {
    return local(
        "Shift",
        on ->
            new ShiftParms(
                grid(on).neighbour(on.rank(), direction, -(long) disp),
                grid(on).neighbour(on.rank(), direction, disp)));
  }

  /**
   * Splits the grid into grids of the dimensions that remain. All ranks call it.
   *
   * @param remainDims for each dimension, whether the new grids keep it
   */
  public Cartcomm Sub(boolean[] remainDims) throws MPIException {
    return new Cartcomm(collective("Sub", on -> CommFactory.subgrid(on, "Sub", remainDims)));
  }

  /**
   * Returns the rank that the caller would have in such a grid, or {@link MPI#UNDEFINED}.
   *
   * @param dims the number of ranks along each dimension
   * @param periods for each dimension, whether it wraps around
   */
  public int Map(int[] dims, boolean[] periods) throws MPIException {
    return local("Map", on -> CartTopology.map(on, dims, periods));
  }

  /**
   * Replaces the zeros of {@code dims} with lengths that are as close to one another as can be, in
   * descending order, so that the product of all entries is {@code nnodes}.
   *
   * @param nnodes the number of ranks in the grid
   * @param dims the number of ranks along each dimension, or 0 where it is to be chosen
   */
  public static void Dims_create(int nnodes, int[] dims) throws MPIException {
    try {
      CartTopology.fillDims(nnodes, Calls.given("Dims_create", "dims", dims));
    } catch (MessagingException e) {
      throw Calls.failure("Dims_create", e, null);
    }
  }
}
