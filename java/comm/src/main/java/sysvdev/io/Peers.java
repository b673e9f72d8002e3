package sysvdev.io;

import java.util.Arrays;
import java.util.Locale;
import sysvdev.comm.AbstractDatatype;
import sysvdev.comm.Collectives;
import sysvdev.comm.Communicator;
import sysvdev.comm.Consensus;
import sysvdev.comm.TypeMap;
import sysvdev.engine.BasicType;
import sysvdev.engine.Collective;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;

/** The ranks of a file, on a communicator that the program never sees. */
final class Peers {
  static final AbstractDatatype BYTE = new Basic(BasicType.UNSIGNED_BYTE);
  static final AbstractDatatype INT = new Basic(BasicType.INT);
  static final AbstractDatatype LONG = new Basic(BasicType.LONG);

  /** Every agreement has this many values, so that ranks in different calls can be told so. */
  private static final int VALUES = 4;

  /** A collective call on a file. */
  enum Step {
    OPEN, CLOSE, RESIZE, PREALLOCATE, INFO, VIEW, ATOMICITY, SYNC, SEEK,
    READ, WRITE, ORDERED_READ, ORDERED_WRITE;

    String words() {
      return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
  }

  /** The values of all ranks in an agreement. */
  record Answers(long[][] byRank) {
    long of(int rank, int value) {
      return byRank[rank][value];
    }

    long[] column(int value) {
      long[] column = new long[byRank.length];
      for (int rank = 0; rank < column.length; rank++) {
        column[rank] = of(rank, value);
      }
      return column;
    }

    long min(int value) {
      long least = Long.MAX_VALUE;
      for (long[] values : byRank) {
        least = Math.min(least, values[value]);
      }
      return least;
    }

    long max(int value) {
      long most = Long.MIN_VALUE;
      for (long[] values : byRank) {
        most = Math.max(most, values[value]);
      }
      return most;
    }

    /** Throws unless all ranks have given the same value. */
    Answers checkSame(int value, String name) {
      for (int rank = 1; rank < byRank.length; rank++) {
        if (of(rank, value) != of(0, value)) {
          throw new MessagingException(
              ErrorClass.NOT_SAME,
              name + " is " + of(0, value) + " on rank 0 and " + of(rank, value) + " on rank "
                  + rank + "; pass the same on every rank");
        }
      }
      return this;
    }
  }

  private static final class Basic extends AbstractDatatype {
    Basic(BasicType type) {
      super(TypeMap.of(type), true);
    }
  }

  final Communicator comm;
  final int rank;
  final int size;

  Peers(Communicator comm) {
    this.comm = comm;
    rank = comm.rank();
    size = comm.size();
  }

  /** Waits for all ranks and returns their values. If one has failed, all throw its error. */
  Answers agree(Step step, Outcome outcome, long... values) {
    long[] own = Arrays.copyOf(values, VALUES + 1);
    own[VALUES] = step.ordinal();
    Answers all = new Answers(Consensus.agree(comm, own.length, () -> outcome.orThrow(own)));
    for (int other = 0; other < size; other++) {
      if (all.of(other, VALUES) != step.ordinal()) {
        throw new MessagingException(
            ErrorClass.NOT_SAME,
            "rank " + other + " is in the file's collective call \""
                + Step.values()[(int) all.of(other, VALUES)].words() + "\", and this rank in \""
                + step.words() + "\"; make the same collective calls in the same order");
      }
    }
    return all;
  }

  /** Runs an action on rank 0 alone. It returns, or throws, on all ranks once that has. */
  void onFirst(Step step, Runnable action) {
    agree(step, rank == 0 ? new Outcome().attempt(action) : new Outcome());
  }

  /** Gives each rank an equal share of some numbers, and returns the shares of all for this one. */
  int[] deal(int[] out) {
    int[] in = new int[out.length];
    int share = out.length / size;
    Collectives.moveEven(
        comm, "file access", Collective.ALLTOALL, 0, out, 0, share, INT, in, 0, share, INT);
    return in;
  }

  /** Passes a block from each rank to each. Null starts mean blocks that follow one another. */
  void deal(
      AbstractDatatype type, Object out, int[] outCounts, int[] outStarts,
      Object in, int[] inCounts, int[] inStarts) {
    Collectives.moveUneven(
        comm, "file access", Collective.ALLTOALL, 0,
        out, 0, 0, outCounts, outStarts == null ? adjacent(outCounts) : outStarts, type,
        in, 0, 0, inCounts, inStarts == null ? adjacent(inCounts) : inStarts, type);
  }

  private static int[] adjacent(int[] counts) {
    int[] starts = new int[counts.length];
    for (int i = 1; i < starts.length; i++) {
      starts[i] = starts[i - 1] + counts[i - 1];
    }
    return starts;
  }

  static int sum(int[] counts) {
    int sum = 0;
    for (int count : counts) {
      sum += count;
    }
    return sum;
  }
}
