package bench;

import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/** A family of workloads in Open MPI's API, on the buffers that workloads.c has. */
abstract class OpenMpiWorkloads {
  static final int TAG = 1;

  final Intracomm world = MPI.COMM_WORLD;
  final int rank = world.getRank();
  final int size = world.getSize();
  final int left = (rank + size - 1) % size;
  final int right = (rank + 1) % size;

  /** The doubles in one block. */
  final int count;

  /** A {@code double[]} or a direct {@code DoubleBuffer}. */
  final Object out;

  final Object in;

  OpenMpiWorkloads(int bytes, int blocks, boolean direct) throws MPIException {
    count = bytes / 8;
    int length = count * blocks + 1;
    out = Doubles.fill(direct ? MPI.newDoubleBuffer(length) : new double[length], rank);
    in = direct ? MPI.newDoubleBuffer(length) : new double[length];
  }

  abstract Step step(String name) throws MPIException;

  final Workload workload(String name) throws MPIException {
    return new Workload(step(name), () -> Doubles.checksum(in, out));
  }
}
