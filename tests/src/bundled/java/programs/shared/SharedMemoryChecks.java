package programs.shared;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.util.function.Supplier;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import programs.engine.Checks;
import sysvdev.SharedMemory;

/** Checks of {@link SharedMemory}, on any number of ranks and hosts. */
public final class SharedMemoryChecks extends Checks {
  public static void main(String[] args) throws Throwable {
    new SharedMemoryChecks().run(args);
  }

  public void eachHostHasOneTable() {
    String[] hosts = new String[size];
    String[] own = {MPI.Get_processor_name()};
    world.Allgather(own, 0, 1, MPI.OBJECT, hosts, 0, 1, MPI.OBJECT);
    try (SharedMemory table = world.Allocate_shared(8L * size)) {
      DoubleBuffer values = table.doubles().put(rank, rank + 0.5);
      table.sync();
      int sharers = 0;
      for (int other = 0; other < size; other++) {
        boolean isHere = hosts[other].equals(own[0]);
        expect(values.get(other) == (isHere ? other + 0.5 : 0), "the entry of rank " + other);
        expect(other != rank || table.comm().Rank() == sharers, "the rank among the sharers");
        sharers += isHere ? 1 : 0;
      }
      expect(table.comm().Size() == sharers, "the number of sharers");
    }
  }

  public void atomicsLoseNothing() {
    int rounds = 2000;
    try (SharedMemory sums = world.Allocate_shared(24)) {
      for (int i = 0; i < rounds; i++) {
        sums.getAndAddLong(0, 3);
        sums.getAndAddDouble(8, 0.5);
        sums.getAndAddInt(16, -1);
      }
      sums.sync();
      int all = rounds * sums.comm().Size();
      expect(sums.getLong(0) == 3L * all && sums.getDouble(8) == 0.5 * all, "the wide sums");
      expect(sums.getInt(16) == -all, "the sum of ints");
    }
  }

  public void theLargestSizeCountsAndMayPassTwoGibibytes() {
    long last = (3L << 30) - 8;
    try (SharedMemory huge = world.Allocate_shared(rank % 2 == 1 ? last + 8 : 0)) {
      if (huge.size() > 0) {
        huge.getAndAddLong(last, 1);
        huge.sync();
        expect(huge.longs(last - 8, 2).get(1) == huge.comm().Size(), "the last long");
      }
      expect(rank % 2 == 0 || huge.size() == last + 8, "the size " + huge.size());
    }
  }

  public void viewsAreBuffersAndOutliveClosing() {
    SharedMemory memory = world.Allocate_shared(8L * size);
    ByteBuffer view = memory.bytes();
    double[] value = {rank + 1};
    world.Sendrecv(value, 0, 1, MPI.DOUBLE, rank, 0, view, rank, 1, MPI.DOUBLE, rank, 0);
    expect(memory.getDouble(8L * rank) == rank + 1, "the received value");
    final Intracomm sharers = memory.comm();
    memory.close();
    memory.close();
    expect(view.getDouble(8 * rank) == 0, "a closed view shows the shared memory");
    expectRefusal("has been freed", sharers::Size);
  }

  public void oneBadSizeFailsEveryRank() {
    expectRefusal("the size is -8 bytes", () -> world.Allocate_shared(rank == size - 1 ? -8 : 8));
    world.Allocate_shared(0).close();
  }

  /** It needs a kernel.shmmax below 1 GiB, and a kernel.shmmni below 100. */
  public void kernelLimitsFailEveryRankAndClosingFrees() {
    expectRefusal("kernel.shmmax=" + (1 << 30), () -> world.Allocate_shared(1 << 30));
    ByteBuffer[] views = new ByteBuffer[100];
    for (int i = 0; i < views.length; i++) {
      try (SharedMemory memory = world.Allocate_shared(8)) {
        views[i] = memory.bytes();
      }
    }
  }

  public void holdsUntilKilled() {
    SharedMemory memory = world.Allocate_shared(MIB);
    memory.sync();
    System.out.println("holding");
    await(() -> memory.getInt(0) != 0);
  }

  private static void expectRefusal(String text, Supplier<?> call) {
    try {
      call.get();
    } catch (MPIException e) {
      expect(e.getMessage().contains(text), e.getMessage());
      return;
    }
    throw new AssertionError("no error with: " + text);
  }
}
