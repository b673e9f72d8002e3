package conformance;

import java.util.Arrays;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;

/** The collectives that move data, each against a model of which block goes where. */
final class Movement extends Suite {
  private static final int TRIALS = 36;

  /** Who has a block for whom. */
  private enum Pattern { BCAST, GATHER, SCATTER, ALLGATHER, ALLTOALL }

  /** One rank's arguments for one side of a call. */
  private record Side(Object buffer, int offset, int[] counts, int[] places, Datatype type) {
    static final Side ABSENT = new Side(null, 0, null, null, null);

    Side(Store store, Placement at) {
      this(store.buffer, at.offset, at.counts.clone(), at.displacements.clone(), at.type.datatype);
    }

    int count() {
      return counts == null ? 0 : counts[0];
    }
  }

  private interface Call {
    void make(Intracomm comm, Side send, Side receive, int root);
  }

  public void countsMayBeOverwrittenByTheResult() {
    int[] counts = new int[size];
    Arrays.fill(counts, 1);
    int[] places = IntStream.range(0, size).map(member -> size - 1 - member).toArray();
    world.Allgatherv(ints(10 + rank), 0, 1, MPI.INT, counts, 0, counts, places, MPI.INT);
    equal(Arrays.stream(places).map(member -> 10 + member).toArray(), counts, "the result");
  }

  public void barrierWaitsForTheLastRank() throws InterruptedException {
    for (int late = 0; late < size; late++) {
      if (rank == late) {
        Thread.sleep(15);
        equal(null, world.Iprobe(MPI.ANY_SOURCE, late), "word from beyond the barrier");
      }
      world.Barrier();
      world.Send(new int[0], 0, 0, MPI.INT, late, late);
      for (int i = 0; rank == late && i < size; i++) {
        world.Recv(new int[0], 0, 0, MPI.INT, i, late);
      }
    }
  }

  public void bcast() {
    property(Pattern.BCAST, false, (comm, s, r, root) -> {
      Side own = comm.Rank() == root ? s : r;
      comm.Bcast(own.buffer, own.offset, own.count(), own.type, root);
    });
  }

  public void gather() {
    property(Pattern.GATHER, false, (comm, s, r, root) -> comm.Gather(
        s.buffer, s.offset, s.count(), s.type, r.buffer, r.offset, r.count(), r.type, root));
  }

  public void gatherv() {
    property(Pattern.GATHER, true, (comm, s, r, root) -> comm.Gatherv(s.buffer, s.offset,
        s.count(), s.type, r.buffer, r.offset, r.counts, r.places, r.type, root));
  }

  public void scatter() {
    property(Pattern.SCATTER, false, (comm, s, r, root) -> comm.Scatter(
        s.buffer, s.offset, s.count(), s.type, r.buffer, r.offset, r.count(), r.type, root));
  }

  public void scatterv() {
    property(Pattern.SCATTER, true, (comm, s, r, root) -> comm.Scatterv(s.buffer, s.offset,
        s.counts, s.places, s.type, r.buffer, r.offset, r.count(), r.type, root));
  }

  public void allgather() {
    property(Pattern.ALLGATHER, false, (comm, s, r, root) -> comm.Allgather(
        s.buffer, s.offset, s.count(), s.type, r.buffer, r.offset, r.count(), r.type));
  }

  public void allgatherv() {
    property(Pattern.ALLGATHER, true, (comm, s, r, root) -> comm.Allgatherv(
        s.buffer, s.offset, s.count(), s.type, r.buffer, r.offset, r.counts, r.places, r.type));
  }

  public void alltoall() {
    property(Pattern.ALLTOALL, false, (comm, s, r, root) -> comm.Alltoall(
        s.buffer, s.offset, s.count(), s.type, r.buffer, r.offset, r.count(), r.type));
  }

  public void alltoallv() {
    property(Pattern.ALLTOALL, true, (comm, s, r, root) -> comm.Alltoallv(s.buffer, s.offset,
        s.counts, s.places, s.type, r.buffer, r.offset, r.counts, r.places, r.type));
  }

  /** A root may run far ahead of the others, and nothing it sent may be overwritten. */
  public void manyCallsInARow() {
    for (int i = 0; i < 600; i++) {
      int root = i / 200 % size;
      int[] word = {rank == root ? i : -1};
      world.Bcast(word, 0, 1, MPI.INT, root);
      equal(i, word[0], "the broadcast");
    }
    for (int i = 0; i < 300; i++) {
      int[] sum = {0};
      world.Reduce(ints(i), 0, sum, 0, 1, MPI.INT, MPI.SUM, 0);
      equal(rank == 0 ? i * size : 0, sum[0], "the sum");
    }
  }

  private void property(Pattern pattern, boolean varying, Call call) {
    Intracomm shuffled = shuffledWorld();
    for (int i = 0; i < TRIALS; i++) {
      Kind kind = Kind.values()[i % Kind.values().length];
      new Trial(drawFrom(world, shuffled), pattern, varying, kind, false).run(call);
    }
    new Trial(world, pattern, varying, drawFrom(Kind.LONG, Kind.DOUBLE), true).run(call);
    shuffled.Free();
  }

  /** The arguments of all ranks, which every rank draws alike. */
  private final class Trial {
    private final Intracomm comm;
    private final Pattern pattern;
    private final Kind kind;
    private final int root = random.nextInt(size);
    private final boolean oneSendBlock;
    private final boolean oneReceiveBlock;
    private final Placement[] sends = new Placement[size];
    private final Placement[] receives = new Placement[size];

    Trial(Intracomm comm, Pattern pattern, boolean varying, Kind kind, boolean large) {
      this.comm = comm;
      this.pattern = pattern;
      this.kind = kind;
      oneSendBlock = pattern != Pattern.SCATTER && pattern != Pattern.ALLTOALL;
      oneReceiveBlock = pattern == Pattern.BCAST || pattern == Pattern.SCATTER;
      int depth = large ? 0 : random.nextInt(3);
      TypeMap sent = TypeMap.draw(random, kind, depth, false);
      TypeMap received = TypeMap.draw(random, kind, depth, true);

      // A unit is a whole number of items of both types.
      int unit = Math.max(1, sent.size() * received.size());
      int length = large
          ? LARGE_BYTES / kind.bytes / (pattern == Pattern.BCAST ? 1 : size) + 1 : drawLength(kind);
      int most = (length + unit - 1) / unit;
      int[][] units = new int[size][size];
      for (int[] row : units) {
        Arrays.setAll(row, to -> oneSendBlock && to > 0 ? row[0]
            : varying ? drawFrom(0, most, most, random.nextInt(most + 1)) : most);
      }
      for (int member = 0; member < size; member++) {
        int own = member;
        sends[own] = new Placement(random, sent, varying && !oneSendBlock,
            IntStream.range(0, oneSendBlock ? 1 : size)
                .map(to -> units[own][to] * received.size()).toArray());
        receives[own] = new Placement(random, received, varying && !oneReceiveBlock,
            (oneReceiveBlock ? IntStream.of(root) : IntStream.range(0, size))
                .map(from -> units[from][own] * sent.size()).toArray());
      }
    }

    void run(Call call) {
      int me = comm.Rank();
      boolean aliased = random.nextInt(4) == 0;
      boolean omitUnused = random.nextBoolean();
      long salt = random.nextLong();
      Placement from = sends[me];
      Placement to = receives[me];
      trial = "as member " + me + ", root " + root + (aliased ? ", in one buffer, " : ", ")
          + from + " to " + to;
      Store source = Store.noisy(kind, Math.max(from.length, aliased ? to.length : 0), salt, me);
      Store target = aliased ? source : Store.noisy(kind, to.length, ~salt, me);

      boolean sending = !oneReceiveBlock || me == root;
      boolean receiving =
          pattern == Pattern.BCAST ? me != root : pattern != Pattern.GATHER || me == root;
      for (int block = 0; receiving && block < to.counts.length; block++) {
        int sender = oneReceiveBlock ? root : block;
        for (int n = 0; n < to.elements(block); n++) {
          int index = sends[sender].index(oneSendBlock ? 0 : me, n);
          target.expected[to.index(block, n)] = kind.narrow(Store.noise(salt, sender, index));
        }
      }
      call.make(comm, omitUnused && !sending ? Side.ABSENT : new Side(source, from),
          omitUnused && !receiving ? Side.ABSENT : new Side(target, to), root);
      target.verify("the receive buffer");
      source.verify("the send buffer");
    }
  }
}
