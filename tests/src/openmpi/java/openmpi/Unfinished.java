package openmpi;

import java.nio.IntBuffer;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/** Non-blocking collectives of two ranks that go wrong in the way that the argument names. */
public final class Unfinished {
  private static final int COUNT = 1 << 20;

  private Unfinished() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    boolean isFirst = world.getRank() == 0;
    IntBuffer data = MPI.newIntBuffer(COUNT);
    switch (args[0]) {
      case "forgotten" -> {
        Request request = world.iBcast(data.put(COUNT - 1, isFirst ? 7 : 0), COUNT, MPI.INT, 0);
        if (!isFirst) {
          request.waitFor();
          System.out.println("got " + data.get(COUNT - 1));
        }
      }
      case "roots" -> world.iBcast(data, 1, MPI.INT, isFirst ? 1 : 0).waitFor();
      default -> {
        if (isFirst) {
          world.setErrhandler(MPI.ERRORS_RETURN);
          waitAlone(world.iAllReduce(data, 1, MPI.INT, MPI.SUM));
        } else if (args[0].equals("stuck")) {
          world.recv(data, 1, MPI.INT, 0, 0);
        } else if (args[0].equals("dies")) {
          Runtime.getRuntime().halt(0);
        }
      }
    }
    MPI.Finalize();
  }

  private static void waitAlone(Request request) {
    try {
      request.waitFor();
    } catch (MPIException e) {
      System.out.println(e.getMessage());
    }
  }
}
