package mpi;

import sysvdev.comm.Groups;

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

  static boolean isValid(Group group) {
    return group != null && group.members != null;
  }

  static int[] members(String call, Group group) {
    if (!isValid(group)) {
      throw Calls.failure(
          call, "the group is null, MPI.GROUP_NULL or freed; pass one made from Comm.Group()");
    }
    return group.members;
  }

  private static Group of(int[] members, int self) {
    return members.length == 0 ? NOBODY : new Group(members, self);
  }

  /** Returns the number of members. */
  public int Size() throws MPIException {
    return members("Group.Size", this).length;
  }

  /** Returns the caller's rank in the group, or {@link MPI#UNDEFINED}. */
  public int Rank() throws MPIException {
    return Groups.indexOf(members("Group.Rank", this), self);
  }

  /**
   * Returns the ranks that members of one group have in another, or {@link MPI#UNDEFINED}.
   *
   * @param group1 the first group
   * @param ranks1 ranks in {@code group1}
   * @param group2 the second group
   */
  public static int[] Translate_ranks(Group group1, int[] ranks1, Group group2)
      throws MPIException {
    String call = "Translate_ranks";
    int[] from = members(call, group1);
    int[] to = members(call, group2);
    Calls.given(call, "the array of ranks", ranks1);
    return Calls.run(call, () -> Groups.translate(from, ranks1, to));
  }

  /**
   * Returns {@link MPI#IDENT}, {@link MPI#SIMILAR} or {@link MPI#UNEQUAL}.
   *
   * @param group1 the first group
   * @param group2 the second group
   */
  public static int Compare(Group group1, Group group2) throws MPIException {
    return Groups.compare(members("Group.Compare", group1), members("Group.Compare", group2));
  }

  /**
   * Returns the members of the first group, followed by the other members of the second.
   *
   * @param group1 the first group
   * @param group2 the second group
   */
  public static Group Union(Group group1, Group group2) throws MPIException {
    int[] union = Groups.union(members("Union", group1), members("Union", group2));
    return of(union, Math.max(group1.self, group2.self));
  }

  /**
   * Returns the members of the first group that are in the second.
   *
   * @param group1 the first group
   * @param group2 the second group
   */
  public static Group Intersection(Group group1, Group group2) throws MPIException {
    String call = "Intersection";
    return of(Groups.intersection(members(call, group1), members(call, group2)), group1.self);
  }

  /**
   * Returns the members of the first group that are not in the second.
   *
   * @param group1 the first group
   * @param group2 the second group
   */
  public static Group Difference(Group group1, Group group2) throws MPIException {
    String call = "Difference";
    return of(Groups.difference(members(call, group1), members(call, group2)), group1.self);
  }

  /**
   * Returns the members with the given ranks, in that order.
   *
   * @param ranks ranks in this group, none of them twice
   */
  public Group Incl(int[] ranks) throws MPIException {
    return choose("Incl", ranks, true);
  }

  /**
   * Returns the members without the given ranks.
   *
   * @param ranks ranks in this group, none of them twice
   */
  public Group Excl(int[] ranks) throws MPIException {
    return choose("Excl", ranks, false);
  }

  /**
   * Does what {@link #Incl} does with ranks given as triples of first, last and stride.
   *
   * @param ranges triples of a first rank, a last rank and a stride, which name no rank twice
   */
  public Group Range_incl(int[][] ranges) throws MPIException {
    return choose("Range_incl", expand("Range_incl", ranges), true);
  }

  /**
   * Does what {@link #Excl} does with ranks given as triples of first, last and stride.
   *
   * @param ranges triples of a first rank, a last rank and a stride, which name no rank twice
   */
  public Group Range_excl(int[][] ranges) throws MPIException {
    return choose("Range_excl", expand("Range_excl", ranges), false);
  }

  private Group choose(String call, int[] ranks, boolean include) {
    int[] all = members(call, this);
    Calls.given(call, "the array of ranks", ranks);
    return of(
        Calls.run(call, () -> include ? Groups.include(all, ranks) : Groups.exclude(all, ranks)),
        self);
  }

  private int[] expand(String call, int[][] ranges) {
    int[] all = members(call, this);
    Calls.given(call, "the array of ranges", ranges);
    return Calls.run(call, () -> Groups.expand(all, ranges));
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
