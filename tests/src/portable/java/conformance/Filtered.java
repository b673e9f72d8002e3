package conformance;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.List;
import mpi.MPI;

/** Checks for a job started with {@link #FILTER}. Arguments are those of {@link Conformance}. */
public final class Filtered extends Suite {
  public static final String FILTER =
      "-Djdk.serialFilter=maxarray=1000;!conformance.Filtered$Forbidden;!java.lang.Short";

  private static final class Forbidden implements Serializable {
    private static final long serialVersionUID = 1;

    private void readObject(ObjectInputStream in) throws IOException {
      throw new AssertionError("a forbidden class was deserialized");
    }
  }

  public static void main(String[] args) throws ReflectiveOperationException {
    Conformance.run(List.of(MPI.Init(args)), List.of(new Filtered()));
  }

  /** Arrays and boxes are here because a faster encoding of them could bypass the filter. */
  public void rejectedObjectsAreNotMade() {
    Object[] rejected = {new Forbidden(), List.of(new Forbidden()), new double[1001], (short) 1};
    for (Object value : rejected) {
      trial = value.getClass().getName();
      refuses("Recv", () -> pass(value), "serialFilter");
      equal(new double[1000], pass(new double[1000]), "the next message");
    }
  }

  public void collectivesAreFilteredToo() {
    Object[] box = {rank == 0 ? new Forbidden() : null};
    Runnable broadcast = () -> world.Bcast(box, 0, 1, MPI.OBJECT, 0);
    if (rank == 0) {
      broadcast.run();
    } else {
      refuses("Bcast", broadcast, "serialFilter");
    }
  }

  private Object pass(Object value) {
    Object[] box = {value};
    world.Send(box, 0, 1, MPI.OBJECT, next, 0);
    world.Recv(box, 0, 1, MPI.OBJECT, previous, 0);
    return box[0];
  }
}
