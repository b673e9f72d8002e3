package programs.engine;

import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import mpi.Cartcomm;
import mpi.Comm;
import mpi.Graphcomm;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Status;

/** Local queries give the same answers after Finalize as before. It needs two ranks. */
public final class LateQueries {
  private LateQueries() {}

  public static void main(String[] args) {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int peer = 1 - world.Rank();
    Intracomm reversed = world.Split(0, peer);
    Cartcomm line = world.Create_cart(new int[] {2}, new boolean[] {true}, false);
    Graphcomm pair = world.Create_graph(new int[] {1, 2}, new int[] {1, 0}, false);
    Intercomm bridge = world.Create_intercomm(MPI.COMM_SELF, 0, peer, 0);
    Status status = world.Sendrecv_replace(new int[3], 0, 3, MPI.INT, peer, 0, peer, 0);
    Supplier<List<Object>> queries = () -> List.of(
        MPI.COMM_WORLD.Rank(), MPI.COMM_WORLD.Size(), MPI.COMM_SELF.Size(), reversed.Rank(),
        reversed.Group().Rank(), world.Group().Incl(new int[] {1}).Size(),
        Comm.Compare(world, reversed), world.Test_inter(), line.Topo_test(),
        Arrays.toString(line.Get().dims), Arrays.toString(line.Coords(1)), line.Rank(new int[] {3}),
        line.Shift(0, 1).rank_dest, Arrays.toString(pair.Neighbours(0)), bridge.Rank(),
        bridge.Remote_size(), bridge.Remote_group().Size(), world.Attr_get(MPI.TAG_UB),
        world.Pack_size(3, MPI.INT), status.Get_count(MPI.INT), MPI.DOUBLE2.Size());
    List<Object> before = queries.get();
    MPI.Finalize();
    Checks.expect(before.equals(queries.get()), before + " became " + queries.get());
    System.out.println(Checks.PASSED);
  }
}
