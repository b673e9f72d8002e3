package bench;

import java.nio.DoubleBuffer;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/** Some of {@link ArrayWorkloads} in Open MPI's API. Halo and poll need direct buffers. */
final class DailyCalls extends OpenMpiWorkloads {
  private static final int STRIDE = 5;

  DailyCalls(String name, int bytes, boolean direct) throws MPIException {
    super(bytes, blocks(name), direct);
  }

  private static int blocks(String name) {
    return switch (name) {
      case "halo" -> 2;
      case "column" -> STRIDE;
      default -> 1;
    };
  }

  @Override
  Step step(String name) throws MPIException {
    Datatype type = MPI.DOUBLE;
    return switch (name) {
      case "pingpong" -> this::pingpong;
      case "poll" -> this::poll;
      case "halo" -> halo(new Request[4]);
      case "sendrecv" -> exchange(count, type);
      case "column" -> exchange(1, Datatype.createVector(count, 1, STRIDE, type));
      case "barrier" -> world::barrier;
      case "allreduce" -> () -> world.allReduce(out, in, count, type, MPI.SUM);
      default -> throw new IllegalArgumentException("there is no workload " + name);
    };
  }

  private void sendIfRank(int sender, Object buffer) throws MPIException {
    if (rank == sender) {
      world.send(buffer, count, MPI.DOUBLE, right, TAG);
    }
  }

  private void pingpong() throws MPIException {
    sendIfRank(0, out);
    world.recv(in, count, MPI.DOUBLE, left, TAG);
    sendIfRank(1, in);
  }

  private void poll() throws MPIException {
    sendIfRank(0, out);
    Request request = world.iRecv((DoubleBuffer) in, count, MPI.DOUBLE, left, TAG);
    while (!request.test()) {
      continue;
    }
    sendIfRank(1, out);
  }

  private Step halo(Request[] requests) {
    DoubleBuffer[] from = halves(out);
    DoubleBuffer[] to = halves(in);
    return () -> {
      requests[0] = world.iRecv(to[0], count, MPI.DOUBLE, left, TAG);
      requests[1] = world.iRecv(to[1], count, MPI.DOUBLE, right, TAG + 1);
      requests[2] = world.iSend(from[0], count, MPI.DOUBLE, right, TAG);
      requests[3] = world.iSend(from[1], count, MPI.DOUBLE, left, TAG + 1);
      Request.waitAll(requests);
    };
  }

  private DoubleBuffer[] halves(Object buffer) {
    DoubleBuffer whole = (DoubleBuffer) buffer;
    return new DoubleBuffer[] {whole, MPI.slice(whole, count)};
  }

  private Step exchange(int items, Datatype type) throws MPIException {
    type.commit();
    return () -> world.sendRecv(out, items, type, right, TAG, in, items, type, left, TAG);
  }
}
