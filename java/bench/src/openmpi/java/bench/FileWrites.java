package bench;

import java.util.Set;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi.MPIException;

/**
 * A strided collective write, as in files.c. The ranks' doubles take turns one by one in
 * "writecyclic", and in "writesquare" each rank has a square of a matrix.
 */
final class FileWrites extends OpenMpiWorkloads {
  static final Set<String> NAMES = Set.of("writecyclic", "writesquare");

  private static File file;

  private final String path;

  FileWrites(int bytes, boolean direct) throws MPIException {
    super(bytes, 1, direct);
    path = direct ? "striped-direct" : "striped-arrays";
  }

  /** The checksum covers what a first write has put in the file. */
  @Override
  Step step(String name) throws MPIException {
    int block = name.equals("writecyclic") ? 1 : (int) Math.ceil(Math.sqrt(count));
    if (file != null) {
      file.close();
    }
    file = new File(world, path, MPI.MODE_CREATE | MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE);
    file.setSize(0);
    Datatype stripe =
        Datatype.createResized(Datatype.createContiguous(block, MPI.DOUBLE), 0, 8 * block * size);
    stripe.commit();
    Step write = () -> file.writeAtAll(0, out, count, MPI.DOUBLE);
    file.setView(8L * block * rank, MPI.DOUBLE, stripe, "native");
    write.take();
    file.sync();
    file.setView(0, MPI.DOUBLE, MPI.DOUBLE, "native");
    file.readAt((long) rank * count, in, count, MPI.DOUBLE);
    file.setView(8L * block * rank, MPI.DOUBLE, stripe, "native");
    return write;
  }
}
