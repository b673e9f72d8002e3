package bench;

import java.nio.Buffer;
import java.util.Set;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;

/** Collectives of MPI-3. The non-blocking ones need direct buffers. */
final class NewCollectives extends OpenMpiWorkloads {
  static final Set<String> NAMES = Set.of("ibarrier", "iallreduce", "neighbours", "ineighbours");

  NewCollectives(String name, int bytes, boolean direct) throws MPIException {
    super(bytes, name.endsWith("neighbours") ? 2 : 1, direct);
  }

  @Override
  Step step(String name) throws MPIException {
    Datatype type = MPI.DOUBLE;
    if (name.equals("ibarrier")) {
      return () -> world.iBarrier().waitFor();
    }
    if (name.equals("iallreduce")) {
      return () -> world.iAllReduce((Buffer) out, (Buffer) in, count, type, MPI.SUM).waitFor();
    }
    // Not a grid: at two ranks, libraries differ on which of its blocks goes where.
    Comm ring = world.createDistGraphAdjacent(
        new int[] {right, left}, new int[] {left, right}, MPI.INFO_NULL, false);
    return name.equals("neighbours")
        ? () -> ring.neighborAllToAll(out, count, type, in, count, type)
        : () -> ring.iNeighborAllToAll((Buffer) out, count, type, (Buffer) in, count, type)
            .waitFor();
  }
}
