package mpi;

import java.util.Arrays;
import java.util.function.Supplier;
import sysvdev.comm.Groups;
import sysvdev.comm.Session;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;

/** An ordered set of the job's processes. All its calls are local. */
public final class Group implements Freeable {
  /** Each member's rank in the job; null once freed. Never written. */
  private int[] members;

  Group(int[] members) {
    this.members = members;
  }

  /** Returns the ranks in the job of a group's members, or throws. */
  static int[] members(Group group) {
    if (group == null || group.members == null) {
      throw new MessagingException(
          ErrorClass.GROUP, "the group is null or freed; pass one made from Comm.getGroup()");
    }
    return group.members;
  }

  private static Group of(String call, Supplier<int[]> members) throws MPIException {
    return new Group(Calls.get(call, members));
  }

  /** Returns the number of members. */
  public int getSize() throws MPIException {
    return Calls.get("Group.getSize", () -> members(this).length);
  }

  /** Returns the caller's rank in the group, or {@link MPI#UNDEFINED}. */
  public int getRank() throws MPIException {
    return Calls.get(
        "Group.getRank", () -> Wildcards.result(Groups.indexOf(members(this), Session.rank())));
  }

  @Override
  public void free() throws MPIException {
    Calls.get("Group.free", () -> members(this));
    if (this != MPI.GROUP_EMPTY) {
      members = null;
    }
  }

  /** Tells whether the group has been freed. */
  public boolean isNull() {
    return members == null;
  }

  /**
   * Returns the ranks that members of one group have in another, or {@link MPI#UNDEFINED}.
   *
   * @param group1 the first group
   * @param ranks1 ranks in the first group
   * @param group2 the second group
   */
  public static int[] translateRanks(Group group1, int[] ranks1, Group group2) throws MPIException {
    return Calls.get("translateRanks", () -> {
      int[] ranks = Arrays.stream(Calls.given("ranks1", ranks1)).map(Wildcards::rank).toArray();
      int[] translated = Groups.translate(members(group1), ranks, members(group2));
      return Arrays.stream(translated).map(Wildcards::result).toArray();
    });
  }

  /**
   * Returns {@link MPI#IDENT}, {@link MPI#SIMILAR} or {@link MPI#UNEQUAL}.
   *
   * @param group1 the first group
   * @param group2 the second group
   */
  public static int compare(Group group1, Group group2) throws MPIException {
    return Wildcards.comparison(
        Calls.get("Group.compare", () -> Groups.compare(members(group1), members(group2))));
  }

  /**
   * Returns the members of the first group, followed by the other members of the second.
   *
   * @param group1 the first group
   * @param group2 the second group
   */
  public static Group union(Group group1, Group group2) throws MPIException {
    return of("union", () -> Groups.union(members(group1), members(group2)));
  }

  /**
   * Returns the members of the first group that are in the second.
   *
   * @param group1 the first group
   * @param group2 the second group
   */
  public static Group intersection(Group group1, Group group2) throws MPIException {
    return of("intersection", () -> Groups.intersection(members(group1), members(group2)));
  }

  /**
   * Returns the members of the first group that are not in the second.
   *
   * @param group1 the first group
   * @param group2 the second group
   */
  public static Group difference(Group group1, Group group2) throws MPIException {
    return of("difference", () -> Groups.difference(members(group1), members(group2)));
  }

  /**
   * Returns the members with the given ranks, in that order.
   *
   * @param ranks ranks in this group, each named once
   */
  public Group incl(int[] ranks) throws MPIException {
    return of("incl", () -> Groups.include(members(this), Calls.given("ranks", ranks)));
  }

  /**
   * Returns the members without the given ranks.
   *
   * @param ranks ranks in this group, each named once
   */
  public Group excl(int[] ranks) throws MPIException {
    return of("excl", () -> Groups.exclude(members(this), Calls.given("ranks", ranks)));
  }

  /**
   * Does what {@link #incl} does with ranges of ranks.
   *
   * @param ranges triples of a first rank, a last rank and a stride
   */
  public Group rangeIncl(int[][] ranges) throws MPIException {
    return of("rangeIncl", () -> Groups.include(members(this), expand(ranges)));
  }

  /**
   * Does what {@link #excl} does with ranges of ranks.
   *
   * @param ranges triples of a first rank, a last rank and a stride
   */
  public Group rangeExcl(int[][] ranges) throws MPIException {
    return of("rangeExcl", () -> Groups.exclude(members(this), expand(ranges)));
  }

  private int[] expand(int[][] ranges) {
    return Groups.expand(members(this), Calls.given("ranges", ranges));
  }
}
