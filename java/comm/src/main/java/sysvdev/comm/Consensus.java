package sysvdev.comm;

import java.nio.charset.StandardCharsets;
import java.util.function.Supplier;
import sysvdev.SysVException;
import sysvdev.engine.Collective;
import sysvdev.engine.Element;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.Layout;
import sysvdev.engine.MessagingException;

/** Steps of a collective call that fail on all ranks if they fail on one. */
public final class Consensus {
  private static final Layout LONG = Layout.of(Element.LONG);

  private Consensus() {}

  /** Does what {@link #gather} does, as a collective call of its own. */
  public static long[][] agree(Communicator on, int words, Supplier<long[]> step) {
    on.begin();
    return gather(on, words, step);
  }

  /**
   * Runs a local step that gives {@code words} numbers, and returns those of all ranks in order. If
   * it throws anywhere, every rank throws the error of the first such rank.
   */
  static long[][] gather(Communicator on, int words, Supplier<long[]> step) {
    // Two words follow: the class of an error, and the length of its text.
    long[] own = new long[words + 2];
    byte[] text = {};
    try {
      System.arraycopy(step.get(), 0, own, 0, words);
    } catch (MessagingException | SysVException e) {
      text = e.getMessage().getBytes(StandardCharsets.UTF_8);
      ErrorClass kind = e instanceof MessagingException it ? it.errorClass() : ErrorClass.NO_MEM;
      own[words] = kind.ordinal();
      own[words + 1] = text.length;
    }
    long[] all = new long[own.length * on.size()];
    on.team.run(Collective.ALLGATHER, 0, null, own, 0, own.length, LONG, all, 0, own.length, LONG);
    long[][] byRank = new long[on.size()][words];
    for (int rank = 0; rank < byRank.length; rank++) {
      int length = (int) all[rank * own.length + words + 1];
      if (length > 0) {
        byte[] told = rank == on.rank() ? text : new byte[length];
        on.team.bcast(told, 0, length, Channel.PACKED, rank);
        throw new MessagingException(
            ErrorClass.values()[(int) all[rank * own.length + words]],
            (rank == on.rank() ? "" : "rank " + rank + " of " + on.name + " failed: ")
                + new String(told, StandardCharsets.UTF_8));
      }
      System.arraycopy(all, rank * own.length, byRank[rank], 0, words);
    }
    return byRank;
  }
}
