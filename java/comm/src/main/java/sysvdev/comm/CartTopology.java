package sysvdev.comm;

import java.util.Arrays;
import java.util.stream.IntStream;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;

/** A grid of ranks, in row-major order. */
public final class CartTopology implements Topology {
  private final int[] dims;
  private final boolean[] periods;

  private CartTopology(int[] dims, boolean[] periods) {
    this.dims = dims.clone();
    this.periods = Arrays.copyOf(periods, dims.length);
  }

  /** Checks that a grid is well formed and fits the ranks of a communicator. */
  static CartTopology of(Channel channel, int[] dims, boolean[] periods) {
    if (dims == null || periods == null || periods.length < dims.length) {
      throw new MessagingException(
          ErrorClass.ARG,
          "dims is " + Arrays.toString(dims) + " and periods is " + Arrays.toString(periods)
              + "; pass an entry in both for each dimension");
    }
    long size = 1;
    for (int dim : dims) {
      size = Math.min(Integer.MAX_VALUE, size * Math.max(0, dim));
    }
    if (size < 1 || size > channel.team.size()) {
      throw new MessagingException(
          ErrorClass.ARG,
          "dims " + Arrays.toString(dims) + " make " + size + " nodes, but " + channel.name
              + " has " + channel.team.size() + " ranks; pass positive lengths whose product is at"
              + " most that");
    }
    return new CartTopology(dims, periods);
  }

  /** Returns the rank that the caller would have in such a grid, or UNDEFINED. */
  public static int map(Communicator communicator, int[] dims, boolean[] periods) {
    return communicator.rankAmong(of(communicator, dims, periods).size());
  }

  @Override
  public int size() {
    int size = 1;
    for (int dim : dims) {
      size *= dim;
    }
    return size;
  }

  @Override
  public int digest() {
    return 31 * Arrays.hashCode(dims) + Arrays.hashCode(periods);
  }

  /** Returns the lower and the upper neighbour in each dimension. */
  @Override
  public int[] sources(int rank) {
    return IntStream.range(0, 2 * dims.length)
        .map(slot -> neighbour(rank, slot / 2, slot % 2 == 0 ? -1 : 1))
        .toArray();
  }

  public int[] dims() {
    return dims.clone();
  }

  public boolean[] periods() {
    return periods.clone();
  }

  /** Returns the rank at some coordinates. In periodic dimensions they wrap around. */
  public int rankAt(int[] coords) {
    checkEntries("coords", coords == null ? -1 : coords.length);
    int rank = 0;
    for (int i = 0; i < dims.length; i++) {
      if (isOutside(i, coords[i])) {
        throw new MessagingException(
            ErrorClass.ARG,
            "coordinate " + i + " is " + coords[i] + ", and that dimension is not periodic;"
                + " pass 0 to " + (dims[i] - 1) + ", or shift along it");
      }
      rank = rank * dims[i] + Math.floorMod(coords[i], dims[i]);
    }
    return rank;
  }

  private boolean isOutside(int dimension, long coordinate) {
    return !periods[dimension] && (coordinate < 0 || coordinate >= dims[dimension]);
  }

  private void checkEntries(String name, int entries) {
    if (entries < dims.length) {
      throw new MessagingException(
          ErrorClass.ARG,
          name + (entries < 0 ? " is null" : " has " + entries + " entries")
              + "; pass one for each of the grid's " + dims.length + " dimensions");
    }
  }

  /** Returns the coordinates of a rank of the grid. */
  public int[] coords(int rank) {
    int[] coords = new int[dims.length];
    int rest = rank;
    for (int i = dims.length - 1; i >= 0; i--) {
      coords[i] = rest % dims[i];
      rest /= dims[i];
    }
    return coords;
  }

  /** Returns the rank some steps from another along a dimension, or PROC_NULL past an edge. */
  public int neighbour(int rank, int direction, long steps) {
    if (direction < 0 || direction >= dims.length) {
      throw new MessagingException(
          ErrorClass.ARG,
          "the direction is " + direction + ", but the grid has " + dims.length
              + " dimensions; pass 0 to " + (dims.length - 1));
    }
    int[] coords = coords(rank);
    long moved = coords[direction] + steps;
    coords[direction] = Math.floorMod(moved, dims[direction]);
    return isOutside(direction, moved) ? Channel.PROC_NULL : rankAt(coords);
  }

  /** Returns the numbers of the dimensions that remain. */
  int[] kept(boolean[] remain) {
    checkEntries("remainDims", remain == null ? -1 : remain.length);
    return IntStream.range(0, dims.length).filter(i -> remain[i]).toArray();
  }

  /** Returns the grid of some of the dimensions. */
  CartTopology sub(int[] kept) {
    int[] subDims = new int[kept.length];
    boolean[] subPeriods = new boolean[kept.length];
    for (int i = 0; i < kept.length; i++) {
      subDims[i] = dims[kept[i]];
      subPeriods[i] = periods[kept[i]];
    }
    return new CartTopology(subDims, subPeriods);
  }

  /** Returns the first rank of the subgrid that holds the given rank. */
  int corner(int rank, int[] kept) {
    int[] corner = coords(rank);
    for (int dimension : kept) {
      corner[dimension] = 0;
    }
    return rankAt(corner);
  }

  /**
   * Replaces the zeros of {@code dims} with lengths that are as close to one another as can be, in
   * descending order, so that the product of all entries is {@code nnodes}.
   */
  public static void fillDims(int nnodes, int[] dims) {
    int rest = nnodes;
    int open = 0;
    for (int dim : dims) {
      if (dim == 0) {
        open++;
      } else {
        rest = dim > 0 && rest % dim == 0 ? rest / dim : 0;
      }
    }
    if (rest < 1 || open == 0 && rest > 1) {
      throw new MessagingException(
          ErrorClass.DIMS,
          "no grid of " + nnodes + " nodes has dims " + Arrays.toString(dims)
              + "; pass 0 for each length to choose, and others whose product divides the nodes");
    }
    int[] factors = Factors.balanced(rest, open);
    for (int i = 0, next = 0; i < dims.length; i++) {
      if (dims[i] == 0) {
        dims[i] = factors[next++];
      }
    }
  }
}
