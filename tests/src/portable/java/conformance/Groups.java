package conformance;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import mpi.Group;
import mpi.Intracomm;
import mpi.MPI;

/** Groups against lists of world ranks. */
final class Groups extends Suite {
  private final Group everyone = world.Group();

  public void setOperationsKeepTheStandardsOrder() {
    for (int i = 0; i < 100; i++) {
      List<Integer> a = drawRanks(size);
      List<Integer> b = drawRanks(size);
      trial = a + " and " + b;
      Group first = everyone.Incl(toArray(a));
      Group second = everyone.Incl(toArray(b));
      verify(a, first);
      verify(Stream.concat(a.stream(), b.stream()).distinct().toList(), Group.Union(first, second));
      verify(a.stream().filter(b::contains).toList(), Group.Intersection(first, second));
      verify(a.stream().filter(x -> !b.contains(x)).toList(), Group.Difference(first, second));
      int likeness = Set.copyOf(a).equals(Set.copyOf(b)) ? MPI.SIMILAR : MPI.UNEQUAL;
      equal(a.equals(b) ? MPI.IDENT : likeness, Group.Compare(first, second), "Compare");

      List<Integer> picked = drawRanks(a.size());
      equal(picked.stream().mapToInt(at -> position(b, a.get(at))).toArray(),
          Group.Translate_ranks(first, toArray(picked), second), "the translation of " + picked);
      verifySubsets(a, picked, first.Incl(toArray(picked)), first.Excl(toArray(picked)));
      first.free();
    }
  }

  public void rangesRunEitherWay() {
    for (int i = 0; i < 100; i++) {
      List<Integer> picked = new ArrayList<>();
      List<int[]> ranges = new ArrayList<>();
      for (int tries = 0; tries < 3; tries++) {
        int first = random.nextInt(size);
        int last = random.nextInt(size);
        int stride = (last < first ? -1 : 1) * (1 + random.nextInt(3));
        List<Integer> range = IntStream.rangeClosed(0, (last - first) / stride)
            .mapToObj(step -> first + step * stride).toList();
        if (Collections.disjoint(picked, range)) {
          picked.addAll(range);
          ranges.add(ints(first, last, stride));
        }
      }
      int[][] triples = ranges.toArray(int[][]::new);
      trial = Arrays.deepToString(triples);
      verifySubsets(IntStream.range(0, size).boxed().toList(), picked,
          everyone.Range_incl(triples), everyone.Range_excl(triples));
    }
  }

  public void theEmptyGroup() {
    verify(List.of(), MPI.GROUP_EMPTY);
    equal(MPI.IDENT, Group.Compare(MPI.GROUP_EMPTY, everyone.Excl(upTo(size))), "Compare");
    equal(null, world.Create(MPI.GROUP_EMPTY), "its communicator");
  }

  public void createFollowsTheGroup() {
    for (int i = 0; i < 10; i++) {
      List<Integer> ranks = drawRanks(size);
      trial = ranks.toString();
      Group group = everyone.Incl(toArray(ranks));
      Intracomm comm = world.Create(group);
      group.finalize();
      equal(ranks.contains(rank), comm != null, "membership");
      if (comm != null) {
        verify(ranks, comm.Group());
        equal(toArray(ranks), members(comm), "the members");
        comm.Free();
      }
    }
  }

  public void freeingGroupSparesItsCommunicator() {
    world.Group().free();
    equal(ints(size, size), ints(world.Size(), world.Group().Size()), "the sizes");
  }

  private void verifySubsets(List<Integer> of, List<Integer> picked, Group with, Group without) {
    verify(picked.stream().map(of::get).toList(), with);
    verify(of.stream().filter(x -> !picked.contains(of.indexOf(x))).toList(), without);
  }

  private void verify(List<Integer> ranks, Group group) {
    equal(toArray(ranks), Group.Translate_ranks(group, upTo(group.Size()), everyone), "the group");
    equal(position(ranks, rank), group.Rank(), "the rank in the group");
  }

  private List<Integer> drawRanks(int among) {
    List<Integer> ranks = new ArrayList<>(IntStream.range(0, among).boxed().toList());
    Collections.shuffle(ranks, random);
    return ranks.subList(0, random.nextInt(3) == 0 ? among : random.nextInt(among + 1));
  }

  private static int position(List<Integer> ranks, int member) {
    return ranks.contains(member) ? ranks.indexOf(member) : MPI.UNDEFINED;
  }

  private static int[] toArray(List<Integer> ranks) {
    return ranks.stream().mapToInt(Integer::intValue).toArray();
  }
}
