package programs.mpi;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.util.function.BiFunction;
import mpi.MPI;
import mpi.MPIException;

/**
 * Reads objects from the bytes of a JDK stream, or with null from a message to this rank, and
 * returns them or the exception. Both are done from the loader that holds this copy of the class.
 */
public final class Receiver implements BiFunction<byte[], Integer, Object> {
  @Override
  public Object apply(byte[] stream, Integer count) {
    Object[] objects = new Object[count];
    try {
      if (stream == null) {
        MPI.COMM_WORLD.Recv(objects, 0, count, MPI.OBJECT, MPI.COMM_WORLD.Rank(), 0);
      } else {
        ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(stream));
        for (int i = 0; i < count; i++) {
          objects[i] = in.readObject();
        }
      }
      return objects;
    } catch (IOException | ClassNotFoundException | MPIException e) {
      return e;
    }
  }
}
