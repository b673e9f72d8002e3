package sysvdev.comm;

import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;

/**
 * The operations on groups. A group is an array of distinct ranks of the job, which is never
 * written. A rank in a group is an index into it.
 */
public final class Groups {
  /** The same communicator, or groups with the same members in the same order. */
  public static final int IDENT = 0;

  /** The same members in another order. */
  public static final int SIMILAR = 1;

  /** Different members. */
  public static final int UNEQUAL = 2;

  /** Different communicators with the same members in the same order. */
  public static final int CONGRUENT = 3;

  private Groups() {}

  /** Returns a member's rank in the group, or {@link Counts#UNDEFINED}. */
  public static int indexOf(int[] members, int member) {
    for (int i = 0; i < members.length; i++) {
      if (members[i] == member) {
        return i;
      }
    }
    return Counts.UNDEFINED;
  }

  /** Returns the ranks that members of one group have in another. PROC_NULL stays as it is. */
  public static int[] translate(int[] from, int[] ranks, int[] to) {
    int[] translated = new int[ranks.length];
    for (int i = 0; i < ranks.length; i++) {
      int rank = ranks[i];
      translated[i] = rank == Channel.PROC_NULL ? rank : indexOf(to, from[check(rank, from)]);
    }
    return translated;
  }

  /** Returns {@link #IDENT}, {@link #SIMILAR} or {@link #UNEQUAL}. */
  public static int compare(int[] first, int[] second) {
    if (Arrays.equals(first, second)) {
      return IDENT;
    }
    return setOf(first).equals(setOf(second)) ? SIMILAR : UNEQUAL;
  }

  /** Returns the members of the first group, followed by the other members of the second. */
  public static int[] union(int[] first, int[] second) {
    return IntStream.concat(Arrays.stream(first), filter(second, first, false)).toArray();
  }

  /** Returns the members of the first group that are in the second. */
  public static int[] intersection(int[] first, int[] second) {
    return filter(first, second, true).toArray();
  }

  /** Returns the members of the first group that are not in the second. */
  public static int[] difference(int[] first, int[] second) {
    return filter(first, second, false).toArray();
  }

  /** Returns the members with the given ranks, in that order. */
  public static int[] include(int[] members, int[] ranks) {
    distinct(members, ranks);
    return Arrays.stream(ranks).map(rank -> members[rank]).toArray();
  }

  /** Returns the members without the given ranks. */
  public static int[] exclude(int[] members, int[] ranks) {
    BitSet named = distinct(members, ranks);
    return IntStream.range(0, members.length)
        .filter(rank -> !named.get(rank))
        .map(rank -> members[rank])
        .toArray();
  }

  /** Returns the ranks that triples of first, last and stride name. */
  public static int[] expand(int[] members, int[][] ranges) {
    IntStream.Builder ranks = IntStream.builder();
    for (int[] range : ranges) {
      if (range == null || range.length != 3 || range[2] == 0) {
        throw new MessagingException(
            ErrorClass.ARG,
            "a range is " + Arrays.toString(range)
                + "; pass first, last and a stride other than 0");
      }
      int stride = range[2];
      for (long rank = range[0]; stride > 0 ? rank <= range[1] : rank >= range[1]; rank += stride) {
        ranks.add(check((int) rank, members));
      }
    }
    return ranks.build().toArray();
  }

  private static IntStream filter(int[] members, int[] other, boolean inOther) {
    BitSet others = setOf(other);
    return Arrays.stream(members).filter(member -> others.get(member) == inOther);
  }

  /** Checks that each rank is in the group and is named once. */
  private static BitSet distinct(int[] members, int[] ranks) {
    BitSet named = new BitSet();
    for (int rank : ranks) {
      if (named.get(check(rank, members))) {
        throw new MessagingException(
            ErrorClass.RANK, "rank " + rank + " is named twice; name each rank once");
      }
      named.set(rank);
    }
    return named;
  }

  private static int check(int rank, int[] members) {
    if (rank < 0 || rank >= members.length) {
      throw new MessagingException(
          ErrorClass.RANK,
          "a rank is " + rank + ", but the group has " + members.length
              + " members; pass ranks from 0 to " + (members.length - 1));
    }
    return rank;
  }

  private static BitSet setOf(int[] values) {
    BitSet set = new BitSet();
    for (int value : values) {
      set.set(value);
    }
    return set;
  }
}
