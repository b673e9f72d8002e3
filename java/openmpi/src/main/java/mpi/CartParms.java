package mpi;

/** A grid, and the caller's place in it. */
public final class CartParms {
  private final int[] dims;
  private final boolean[] periods;
  private final int[] coords;

  CartParms(int[] dims, boolean[] periods, int[] coords) {
    this.dims = dims;
    this.periods = periods;
    this.coords = coords;
  }

  /** Returns the number of dimensions. */
  public int getDimCount() {
    return dims.length;
  }

  /**
   * Returns the number of ranks along a dimension.
   *
   * @param i the dimension, from 0
   */
  public int getDim(int i) {
    return dims[i];
  }

  /**
   * Tells whether a dimension wraps around.
   *
   * @param i the dimension, from 0
   */
  public boolean getPeriod(int i) {
    return periods[i];
  }

  /**
   * Returns the caller's coordinate.
   *
   * @param i the dimension, from 0
   */
  public int getCoord(int i) {
    return coords[i];
  }
}
