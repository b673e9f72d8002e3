package sysvdev.comm;

import java.util.Arrays;
import sysvdev.engine.Collective;
import sysvdev.engine.Element;
import sysvdev.engine.Endpoint;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.Layout;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Team;

/**
 * A duplicate that is made without waiting. The ranks exchange their contexts in the background,
 * and the communicator takes them over when it is first used.
 */
public final class Duplication {
  private static final Layout INT = Layout.of(Element.INT);

  /** A rank's entry: its context for messages, and that for collectives. */
  private static final int FOR_MESSAGES = 0;

  private static final int FOR_COLLECTIVES = 1;
  private static final int ENTRY = 2;

  private final Communicator copy;
  private final int[] entries;
  private final long ticket;

  private Duplication(Communicator parent, String call) {
    Team team = parent.everyone().team;
    copy = parent.blankCopy(call);
    entries = new int[ENTRY * team.size()];
    int[] own = {copy.context, copy.everyone().context};
    ticket = team.run(
        Team.NON_BLOCKING, Collective.ALLGATHER, 0, null,
        own, 0, ENTRY, INT, entries, 0, ENTRY, INT);
    parent.attributes().copyTo(copy.attributes());
    copy.unfinished = this;
  }

  /** Starts what {@link CommFactory#duplicate} does. The attributes are copied at once. */
  public static Duplication start(Communicator parent, String call) {
    return parent.collective(call, () -> new Duplication(parent, call));
  }

  /** Returns the new communicator. */
  public Communicator copy() {
    return copy;
  }

  /** Returns the ticket of the exchange. */
  public long ticket() {
    return ticket;
  }

  synchronized Communicator finish() {
    if (copy.unfinished == null) {
      return copy;
    }
    if (ticket != Endpoint.DONE) {
      copy.endpoint.await(ticket, false);
    }
    if (Arrays.stream(entries).anyMatch(context -> context == 0)) {
      throw new MessagingException(
          ErrorClass.COMM, "the call that was to make the communicator has failed; see its error");
    }
    learn(copy, FOR_MESSAGES);
    learn(copy.everyone(), FOR_COLLECTIVES);
    copy.unfinished = null;
    return copy;
  }

  private void learn(Channel channel, int field) {
    Team everyone = copy.everyone().team;
    channel.setContexts(
        Arrays.stream(channel.jobRanks())
            .map(rank -> entries[ENTRY * everyone.rankOf(rank) + field])
            .toArray());
  }
}
