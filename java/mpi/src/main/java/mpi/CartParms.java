package mpi;

/** A Cartesian grid and the caller's place in it. */
public class CartParms {
  /** The number of ranks along each dimension. */
  public int[] dims;

  /** Whether each dimension wraps around. */
  public boolean[] periods;

  /** The caller's coordinates. */
  public int[] coords;

  CartParms(int[] dims, boolean[] periods, int[] coords) {
    this.dims = dims;
    this.periods = periods;
    this.coords = coords;
  }
}
