package mpi;

import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;

/** An ordered set of the job's processes. All its calls are local. */
public class Group implements Freeable {
  /** The {@link #code} of a group without members. */
  public static final int EMPTY = 3;

  static final Group NOBODY = new Group(new int[0], -1);

  /** {@link #EMPTY} for a group without members, and otherwise -1. */
  public int code;

  /** Each member's rank in the job; null in GROUP_NULL and once freed. Never written. */
  private int[] members;

  /** The caller's rank in the job, which the empty group does not know. */
  private final int self;

  Group(int[] members, int self) {
    this.members = members;
    this.self = self;
    code = members != null && members.length == 0 ? EMPTY : -1;
  }

  static int[] members(String call, Group group) {
    if (group == null || group.members == null) {
      throw Calls.failure(
          call, "the group is null, MPI.GROUP_NULL or freed; pass one made from Comm.Group()");
    }
    return group.members;
  }

  private static Group of(IntStream members, int self) {
    int[] array = members.toArray();
    return array.length == 0 ? NOBODY : new Group(array, self);
  }

  static int indexOf(int[] members, int member) {
    for (int i = 0; i < members.length; i++) {
      if (members[i] == member) {
        return i;
      }
    }
    return Status.UNDEFINED;
  }

  private static BitSet setOf(int[] values) {
    BitSet set = new BitSet();
    for (int value : values) {
      set.set(value);
    }
    return set;
  }

  /** Returns the number of members. */
  public int Size() throws MPIException {
    return members("Group.Size", this).length;
  }

  /** Returns the caller's rank in the group, or {@link MPI#UNDEFINED}. */
  public int Rank() throws MPIException {
    return indexOf(members("Group.Rank", this), self);
  }

  /** Returns the ranks that members of one group have in another, or {@link MPI#UNDEFINED}. */
  public static int[] Translate_ranks(Group group1, int[] ranks1, Group group2)
      throws MPIException {
    String call = "Translate_ranks";
    int[] from = members(call, group1);
    int[] to = members(call, group2);
    return Arrays.stream(Calls.given(call, "the array of ranks", ranks1))
        .map(rank -> rank == Channel.PROC_NULL ? rank : indexOf(to, from[check(call, rank, from)]))
        .toArray();
  }

  /** Returns {@link MPI#IDENT}, {@link MPI#SIMILAR} or {@link MPI#UNEQUAL}. */
  public static int Compare(Group group1, Group group2) throws MPIException {
    return compare(members("Group.Compare", group1), members("Group.Compare", group2));
  }

  static int compare(int[] first, int[] second) {
    if (Arrays.equals(first, second)) {
      return MPI.IDENT;
    }
    return setOf(first).equals(setOf(second)) ? MPI.SIMILAR : MPI.UNEQUAL;
  }

  /** Returns the members of the first group, followed by the other members of the second. */
  public static Group Union(Group group1, Group group2) throws MPIException {
    return of(
        IntStream.concat(
            Arrays.stream(members("Union", group1)), filter("Union", group2, group1, false)),
        Math.max(group1.self, group2.self));
  }

  /** Returns the members of the first group that are in the second. */
  public static Group Intersection(Group group1, Group group2) throws MPIException {
    return of(filter("Intersection", group1, group2, true), group1.self);
  }

  /** Returns the members of the first group that are not in the second. */
  public static Group Difference(Group group1, Group group2) throws MPIException {
    return of(filter("Difference", group1, group2, false), group1.self);
  }

  private static IntStream filter(String call, Group group, Group other, boolean inOther) {
    BitSet others = setOf(members(call, other));
    return Arrays.stream(members(call, group)).filter(member -> others.get(member) == inOther);
  }

  /** Returns the members with the given ranks, in that order. */
  public Group Incl(int[] ranks) throws MPIException {
    return choose("Incl", ranks, true);
  }

  /** Returns the members without the given ranks. */
  public Group Excl(int[] ranks) throws MPIException {
    return choose("Excl", ranks, false);
  }

  /** Does what {@link #Incl} does with ranks given as triples of first, last and stride. */
  public Group Range_incl(int[][] ranges) throws MPIException {
    return choose("Range_incl", expand("Range_incl", ranges), true);
  }

  /** Does what {@link #Excl} does with ranks given as triples of first, last and stride. */
  public Group Range_excl(int[][] ranges) throws MPIException {
    return choose("Range_excl", expand("Range_excl", ranges), false);
  }

  private Group choose(String call, int[] ranks, boolean include) {
    int[] all = members(call, this);
    BitSet named = new BitSet();
    for (int rank : Calls.given(call, "the array of ranks", ranks)) {
      if (named.get(check(call, rank, all))) {
        throw Calls.failure(call, "rank " + rank + " is named twice; name each rank once");
      }
      named.set(rank);
    }
    IntStream chosen =
        include ? Arrays.stream(ranks) : IntStream.range(0, all.length).filter(i -> !named.get(i));
    return of(chosen.map(rank -> all[rank]), self);
  }

  private int[] expand(String call, int[][] ranges) {
    int[] all = members(call, this);
    IntStream.Builder ranks = IntStream.builder();
    for (int[] range : Calls.given(call, "the array of ranges", ranges)) {
      if (range == null || range.length != 3 || range[2] == 0) {
        throw Calls.failure(
            call,
            "a range is " + Arrays.toString(range)
                + "; pass first, last and a stride other than 0");
      }
      int stride = range[2];
      for (long rank = range[0]; stride > 0 ? rank <= range[1] : rank >= range[1]; rank += stride) {
        ranks.add(check(call, (int) rank, all));
      }
    }
    return ranks.build().toArray();
  }

  private static int check(String call, int rank, int[] members) {
    if (rank < 0 || rank >= members.length) {
      throw Calls.failure(
          call,
          "a rank is " + rank + ", but the group has " + members.length
              + " members; pass ranks from 0 to " + (members.length - 1));
    }
    return rank;
  }

  /** Gives up the group. Communicators and groups made from it are unaffected. */
  @Override
  public void free() {
    // Every empty result is this one object, and programs free their results.
    if (this != NOBODY) {
      members("Group.free", this);
      members = null;
    }
  }

  /** Does what {@link #free} does, under mpiJava's name. */
  public void Free() throws MPIException {
    free();
  }

  /** Exists for programs that call it; the garbage collector needs no help. */
  @Override
  @SuppressWarnings({"deprecation", "removal"})
  public void finalize() throws MPIException {}
}
