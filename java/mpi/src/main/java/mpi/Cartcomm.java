package mpi;

import java.util.Arrays;
import java.util.stream.IntStream;
import sysvdev.engine.MessagingException;

/** A communicator whose ranks form a grid, in row-major order. */
public class Cartcomm extends Intracomm {
  private final int[] dims;
  private final boolean[] periods;

  private Cartcomm(int[] dims, boolean[] periods) {
    this.dims = dims.clone();
    this.periods = Arrays.copyOf(periods, dims.length);
  }

  static Cartcomm create(Comm parent, int[] dims, boolean[] periods) {
    int size = size(parent.channel(), dims, periods);
    Cartcomm grid = new Cartcomm(dims, periods);
    int digest = 31 * Arrays.hashCode(grid.dims) + Arrays.hashCode(grid.periods);
    return Founding.topology(parent, grid, "Create_cart", size, digest);
  }

  /** Checks a grid, and returns its number of ranks. */
  private static int size(Channel channel, int[] dims, boolean[] periods) {
    if (dims == null || periods == null || periods.length < dims.length) {
      throw new MessagingException(
          "dims is " + Arrays.toString(dims) + " and periods is " + Arrays.toString(periods)
              + "; pass an entry in both for each dimension");
    }
    long size = 1;
    for (int dim : dims) {
      size = Math.min(Integer.MAX_VALUE, size * Math.max(0, dim));
    }
    if (size < 1 || size > channel.team.size()) {
      throw new MessagingException(
          "dims " + Arrays.toString(dims) + " make " + size + " nodes, but " + channel.name
              + " has " + channel.team.size() + " ranks; pass positive lengths whose product is at"
              + " most that, as Dims_create gives");
    }
    return (int) size;
  }

  @Override
  Comm duplicate() {
    return Founding.duplicate(this, new Cartcomm(dims, periods));
  }

  /** Returns the grid and the caller's coordinates. */
  public CartParms Get() throws MPIException {
    int rank = channelEvenIfClosed("Get").team.rank();
    return new CartParms(dims.clone(), periods.clone(), coords(rank));
  }

  /** Returns the rank at some coordinates. In periodic dimensions they wrap around. */
  public int Rank(int[] coords) throws MPIException {
    return local("Rank", () -> rankAt(coords));
  }

  private int rankAt(int[] coords) {
    checkEntries("coords", coords == null ? -1 : coords.length);
    int rank = 0;
    for (int i = 0; i < dims.length; i++) {
      if (isOutside(i, coords[i])) {
        throw new MessagingException(
            "coordinate " + i + " is " + coords[i] + ", and that dimension is not periodic;"
                + " pass 0 to " + (dims[i] - 1) + ", or use Shift");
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
          name + (entries < 0 ? " is null" : " has " + entries + " entries")
              + "; pass one for each of the grid's " + dims.length + " dimensions");
    }
  }

  /** Returns a rank's coordinates. */
  public int[] Coords(int rank) throws MPIException {
    return local("Coords", () -> coords(bound().checkRank("rank", rank)));
  }

  private int[] coords(int rank) {
    int[] coords = new int[dims.length];
    int rest = rank;
    for (int i = dims.length - 1; i >= 0; i--) {
      coords[i] = rest % dims[i];
      rest /= dims[i];
    }
    return coords;
  }

  /** Returns the ranks {@code disp} steps before and after the caller along a dimension. */
  public ShiftParms Shift(int direction, int disp) throws MPIException {
    return local(
        "Shift",
        () -> new ShiftParms(neighbour(direction, -(long) disp), neighbour(direction, disp)));
  }

  private int neighbour(int direction, long steps) {
    if (direction < 0 || direction >= dims.length) {
      throw new MessagingException(
          "the direction is " + direction + ", but the grid has " + dims.length
              + " dimensions; pass 0 to " + (dims.length - 1));
    }
    int[] coords = coords(bound().team.rank());
    long moved = coords[direction] + steps;
    coords[direction] = Math.floorMod(moved, dims[direction]);
    return isOutside(direction, moved) ? Channel.PROC_NULL : rankAt(coords);
  }

  /** Splits the grid into grids of the dimensions that remain. All ranks call it. */
  public Cartcomm Sub(boolean[] remainDims) throws MPIException {
    return collective(begin("Sub"), "Sub", () -> sub(remainDims));
  }

  private Cartcomm sub(boolean[] remain) {
    checkEntries("remainDims", remain == null ? -1 : remain.length);
    int[] kept = IntStream.range(0, dims.length).filter(i -> remain[i]).toArray();
    int[] subDims = new int[kept.length];
    boolean[] subPeriods = new boolean[kept.length];
    int[] corner = coords(channel().team.rank());
    for (int i = 0; i < kept.length; i++) {
      subDims[i] = dims[kept[i]];
      subPeriods[i] = periods[kept[i]];
      corner[kept[i]] = 0;
    }
    new Founding(channel(), Arrays.hashCode(kept), kept.length).checkAgreement("remainDims");
    return Founding.split(this, new Cartcomm(subDims, subPeriods), "Sub", rankAt(corner), 0);
  }

  /** Returns the rank that the caller would have in such a grid, or {@link MPI#UNDEFINED}. */
  public int Map(int[] dims, boolean[] periods) throws MPIException {
    return local("Map", () -> rankAmong(size(bound(), dims, periods)));
  }

  /**
   * Replaces the zeros of {@code dims} with lengths that are as close to one another as can be, in
   * descending order, so that the product of all entries is {@code nnodes}.
   */
  public static void Dims_create(int nnodes, int[] dims) throws MPIException {
    int rest = nnodes;
    int open = 0;
    for (int dim : Calls.given("Dims_create", "dims", dims)) {
      if (dim == 0) {
        open++;
      } else {
        rest = dim > 0 && rest % dim == 0 ? rest / dim : 0;
      }
    }
    if (rest < 1 || open == 0 && rest > 1) {
      throw Calls.failure(
          "Dims_create",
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
