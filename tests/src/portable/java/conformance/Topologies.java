package conformance;

import java.util.Arrays;
import java.util.stream.IntStream;
import mpi.CartParms;
import mpi.Cartcomm;
import mpi.GraphParms;
import mpi.Graphcomm;
import mpi.MPI;
import mpi.ShiftParms;

/** Grids against row-major arithmetic, and graphs against their edge lists. */
final class Topologies extends Suite {
  public void dimsCreateBalancesTheFreeDimensions() {
    // Nodes, then the given dimensions, then the result. The first three are the standard's.
    int[][][] cases = {
      {{6}, {0, 0}, {3, 2}}, {{7}, {0, 0}, {7, 1}}, {{6}, {0, 3, 0}, {2, 3, 1}},
      {{1}, {0, 0}, {1, 1}}, {{64}, {0, 0, 0}, {4, 4, 4}}, {{72}, {0, 0}, {9, 8}},
      {{360}, {0, 0, 0}, {9, 8, 5}}, {{12}, {2, 6}, {2, 6}}
    };
    for (int[][] each : cases) {
      Cartcomm.Dims_create(each[0][0], each[1]);
      equal(each[2], each[1], "the grid for " + each[0][0]);
    }
    fails(() -> Cartcomm.Dims_create(7, ints(0, 3, 0)), "Dims_create", 7, 3);
  }

  public void grids() {
    equal(MPI.UNDEFINED, world.Topo_test(), "the world's topology");
    for (int i = 0; i < 15; i++) {
      int[] dims = new int[1 + random.nextInt(3)];
      boolean[] periods = new boolean[dims.length];
      boolean[] kept = new boolean[dims.length];
      int nodes = 1;
      for (int d = 0; d < dims.length; d++) {
        dims[d] = Math.min(size / nodes, 1 + random.nextInt(4));
        nodes *= dims[d];
        periods[d] = random.nextBoolean();
        kept[d] = random.nextBoolean();
      }
      trial = Arrays.deepToString(new Object[] {dims, periods, kept});
      Cartcomm grid = world.Create_cart(dims, periods, false);
      equal(rank < nodes, grid != null, "membership");
      if (grid != null) {
        Cartcomm copy = (Cartcomm) grid.clone();
        grid.Get().dims[0] = -1;
        verifyGrid(grid, dims, periods);
        verifyGrid(copy, dims, periods);
        verifySub(grid, dims, kept);
        equal(rank == 0 ? 0 : MPI.UNDEFINED, grid.Map(ints(1), new boolean[1]), "Map");
        copy.Free();
        grid.Free();
      }
    }
  }

  public void graphs() {
    for (int i = 0; i < 5; i++) {
      int nodes = 1 + random.nextInt(size);
      int[][] neighbours = new int[nodes][];
      Arrays.setAll(neighbours, node -> random.ints(random.nextInt(4), 0, nodes).toArray());
      int[] index = Arrays.stream(neighbours).mapToInt(list -> list.length).toArray();
      Arrays.parallelPrefix(index, Integer::sum);
      int[] edges = Arrays.stream(neighbours).flatMapToInt(Arrays::stream).toArray();
      trial = Arrays.deepToString(neighbours);
      Graphcomm graph = world.Create_graph(index, edges, false);
      equal(rank < nodes, graph != null, "membership");
      if (graph != null) {
        Graphcomm copy = (Graphcomm) graph.clone();
        graph.Free();
        GraphParms parms = copy.Get();
        equal(new Object[] {MPI.GRAPH, index, edges},
            new Object[] {copy.Topo_test(), parms.index, parms.edges}, "the graph");
        equal(neighbours, IntStream.range(0, nodes).mapToObj(copy::Neighbours).toArray(), "edges");
        equal(upTo(nodes), members(copy), "the members");
        equal(rank == 0 ? 0 : MPI.UNDEFINED, copy.Map(ints(0), ints()), "Map");
        copy.Free();
      }
    }
  }

  private void verifyGrid(Cartcomm grid, int[] dims, boolean[] periods) {
    CartParms parms = grid.Get();
    equal(new Object[] {MPI.CART, dims, periods, coordinates(rank, dims)},
        new Object[] {grid.Topo_test(), parms.dims, parms.periods, parms.coords}, "the grid");
    for (int node = 0; node < grid.Size(); node++) {
      equal(coordinates(node, dims), grid.Coords(node), "Coords");
      int[] wrapped = coordinates(node, dims);
      Arrays.setAll(wrapped, d -> wrapped[d] - (periods[d] ? 2 * dims[d] : 0));
      equal(node, grid.Rank(wrapped), "Rank");
    }
    for (int d = 0; d < dims.length; d++) {
      for (int by = -5; by <= 5; by++) {
        ShiftParms shift = grid.Shift(d, by);
        equal(ints(neighbour(dims, periods, d, -by), neighbour(dims, periods, d, by)),
            ints(shift.rank_source, shift.rank_dest), "the shift by " + by + " along " + d);
      }
    }
  }

  private void verifySub(Cartcomm grid, int[] dims, boolean[] kept) {
    int[] own = coordinates(rank, dims);
    Cartcomm sub = grid.Sub(kept);
    equal(IntStream.range(0, grid.Size()).filter(node -> IntStream.range(0, dims.length)
        .allMatch(d -> kept[d] || coordinates(node, dims)[d] == own[d])).toArray(),
        members(sub), "the members of the subgrid");
    equal(IntStream.range(0, dims.length).filter(d -> kept[d]).map(d -> own[d]).toArray(),
        sub.Get().coords, "the coordinates in the subgrid");
    sub.Free();
  }

  private int neighbour(int[] dims, boolean[] periods, int direction, int by) {
    int[] at = coordinates(rank, dims);
    int moved = at[direction] + by;
    at[direction] = periods[direction] ? Math.floorMod(moved, dims[direction]) : moved;
    return IntStream.range(0, Arrays.stream(dims).reduce(1, (a, b) -> a * b))
        .filter(node -> Arrays.equals(at, coordinates(node, dims))).findAny().orElse(MPI.PROC_NULL);
  }

  private static int[] coordinates(int node, int[] dims) {
    int[] at = new int[dims.length];
    int rest = node;
    for (int d = dims.length - 1; d >= 0; d--) {
      at[d] = rest % dims[d];
      rest /= dims[d];
    }
    return at;
  }
}
