package conformance;

import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;
import mpi.Comm;
import mpi.Group;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;

/** Making, comparing and freeing communicators. */
final class Communicators extends Suite {
  public void splitOrdersByKeyThenRank() {
    for (int i = 0; i < 20; i++) {
      int[] colours = new int[size];
      int[] keys = new int[size];
      Arrays.setAll(colours, r -> drawFrom(0, 0, 7, Integer.MAX_VALUE, MPI.UNDEFINED));
      Arrays.setAll(keys, r -> drawFrom(Integer.MIN_VALUE, -1, 0, 0, Integer.MAX_VALUE));
      trial = Arrays.toString(colours) + " " + Arrays.toString(keys);
      Intracomm part = world.Split(colours[rank], keys[rank]);
      if (colours[rank] == MPI.UNDEFINED) {
        equal(MPI.COMM_NULL, part, "the communicator of no colour");
        continue;
      }
      int[] expected = IntStream.range(0, size).filter(r -> colours[r] == colours[rank]).boxed()
          .sorted(Comparator.comparingInt(r -> keys[r])).mapToInt(r -> r).toArray();
      equal(expected, members(part), "the members");
      int me = part.Rank();
      int before = (me + expected.length - 1) % expected.length;
      int[] box = {rank};
      expectStatus(part.Sendrecv_replace(
          box, 0, 1, MPI.INT, (me + 1) % expected.length, 0, MPI.ANY_SOURCE, 0), before, 0, 1);
      equal(expected[before], box[0], "the neighbour");
      part.Free();
    }
  }

  public void clonesKeepTheirMessagesApart() {
    // Ranks that have made different numbers of communicators must still agree.
    for (int i = 0; i < rank; i++) {
      ((Comm) MPI.COMM_SELF.clone()).Free();
    }
    Comm[] comms = {world, (Comm) world.clone(), (Comm) world.clone(), world.Split(0, 0)};
    for (int i = 0; i < comms.length; i++) {
      comms[i].Send(ints(i), 0, 1, MPI.INT, next, 0);
    }
    for (int i = comms.length - 1; i >= 0; i--) {
      int[] box = {-1};
      comms[i].Recv(box, 0, 1, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG);
      equal(i, box[0], "the message");
    }
    Arrays.stream(comms).skip(1).forEach(Comm::Free);
  }

  public void compare() {
    Comm copy = (Comm) world.clone();
    Comm reversed = world.Split(0, -rank);
    equal(MPI.IDENT, Comm.Compare(world, world), "the same");
    equal(MPI.CONGRUENT, Intracomm.Compare(world, copy), "a clone");
    equal(size > 1 ? MPI.SIMILAR : MPI.CONGRUENT, Comm.Compare(world, reversed), "the reverse");
    equal(size > 1 ? MPI.UNEQUAL : MPI.CONGRUENT, Comm.Compare(world, MPI.COMM_SELF), "oneself");
    copy.Free();
    reversed.Free();
  }

  public void commSelfHoldsOnlyTheCaller() {
    equal(ints(0, 1), ints(MPI.COMM_SELF.Rank(), MPI.COMM_SELF.Size()), "rank and size");
    equal(ints(rank), members((Intracomm) MPI.COMM_SELF), "the members");
    expect(!world.Test_inter(), "the world is an intercommunicator");
  }

  public void transfersOutliveFree() {
    Comm copy = (Comm) world.clone();
    int[] box = {-1};
    Request[] requests = {
      copy.Irecv(box, 0, 1, MPI.INT, previous, 0), copy.Issend(ints(rank), 0, 1, MPI.INT, next, 0)
    };
    copy.Free();
    expectStatus(Request.Waitall(requests)[0], previous, 0, 1);
    equal(previous, box[0], "the message");
    refuses("Send", () -> copy.Send(box, 0, 1, MPI.INT, next, 0), "free");
  }

  public void attributesBelongToOneCommunicator() {
    expect((Integer) world.Attr_get(MPI.TAG_UB) >= 32_767, "TAG_UB is below the standard's least");
    equal(MPI.PROC_NULL, world.Attr_get(MPI.HOST), "HOST");
    int io = (Integer) world.Attr_get(MPI.IO);
    expect(io == MPI.ANY_SOURCE || io == rank, "IO is " + io);
    Comm copy = (Comm) world.clone();
    equal(MPI.PROC_NULL, copy.Attr_get(MPI.HOST), "a clone's HOST");
    copy.Attr_delete(MPI.HOST);
    refuses("Attr_get", () -> copy.Attr_get(MPI.HOST));
    equal(MPI.PROC_NULL, world.Attr_get(MPI.HOST), "the world's HOST");
    refuses("Attr_get", () -> copy.Attr_get(7777), 7777);
    copy.Free();
  }

  public void intercommunicatorsJoinUnevenGroups() {
    for (int round = 0; round < 4 && size > 1; round++) {
      int cut = 1 + random.nextInt(size - 1);
      trial = "cut at " + cut;
      boolean low = rank < cut;
      int[] lower = upTo(cut);
      int[] upper = IntStream.range(cut, size).map(r -> size - 1 + cut - r).toArray();
      int[] leaders = {random.nextInt(cut), random.nextInt(size - cut)};
      Intracomm half = world.Split(low ? 0 : 1, low ? rank : -rank);
      Intercomm inter = world.Create_intercomm(
          half, leaders[low ? 0 : 1], low ? upper[leaders[1]] : leaders[0], 5);
      Intercomm copy = (Intercomm) inter.clone();
      equal(MPI.CONGRUENT, Comm.Compare(inter, copy), "Compare with a clone");
      equal(MPI.UNEQUAL, Comm.Compare(inter, half), "Compare with the local group");
      for (Intercomm each : new Intercomm[] {inter, copy}) {
        verifySides(each, low ? lower : upper, low ? upper : lower);
      }

      boolean lowFirst = round % 2 == 0;
      Intracomm merged = copy.Merge(low != lowFirst);
      equal(IntStream.concat(Arrays.stream(lowFirst ? lower : upper),
          Arrays.stream(lowFirst ? upper : lower)).toArray(), members(merged), "the merged ranks");
      Intracomm tied = inter.Merge(true);
      equal(rank, members(tied)[tied.Rank()], "the caller's place when both sides are high");
      Arrays.stream(new Comm[] {half, inter, copy, merged, tied}).forEach(Comm::Free);
    }
  }

  private void verifySides(Intercomm inter, int[] local, int[] remote) {
    expect(inter.Test_inter(), "Test_inter is false");
    equal(rank, local[inter.Rank()], "the caller");
    equal(local, Group.Translate_ranks(inter.Group(), upTo(inter.Size()), world.Group()), "Group");
    equal(remote, Group.Translate_ranks(
        inter.Remote_group(), upTo(inter.Remote_size()), world.Group()), "Remote_group");
    for (int to = 0; to < remote.length; to++) {
      inter.Send(ints(rank), 0, 1, MPI.INT, to, 0);
    }
    int[] box = new int[1];
    for (int i = 0; i < remote.length; i++) {
      int source = inter.Probe(MPI.ANY_SOURCE, 0).source;
      expectStatus(inter.Recv(box, 0, 1, MPI.INT, source, 0), source, 0, 1);
      equal(remote[source], box[0], "the sender");
    }
    refuses("Send", () -> inter.Send(box, 0, 1, MPI.INT, remote.length, 0), remote.length);
  }
}
