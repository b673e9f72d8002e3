package mpi;

import sysvdev.engine.Endpoint;
import sysvdev.engine.Member;
import sysvdev.engine.MessagingException;

/** One cycle from Init to Finalize. */
final class Session implements Runnable {
  private static volatile Session latest;

  final Member member;
  final Endpoint endpoint;
  final Thread mainThread = Thread.currentThread();
  final BufferedSends bufferedSends;

  /** Not volatile: a call that races with Finalize is refused by the endpoint instead. */
  boolean open = true;

  private Session(Member member) {
    this.member = member;
    endpoint = Endpoint.open(member, null);
    bufferedSends = new BufferedSends(endpoint);
  }

  static Session start(String[] args) {
    if (isRunning()) {
      throw new MessagingException("MPI is initialized already; call MPI.Finalize first");
    }
    Member member = Member.join(args == null ? new String[0] : args, true);
    Calls.rank = member.rank();
    latest = new Session(member);
    member.oweFinalize(latest);
    return latest;
  }

  /** Returns the session that is open or was so last, or null before the first Init. */
  static Session latest() {
    return latest;
  }

  static boolean isRunning() {
    Session session = latest;
    return session != null && session.open;
  }

  static Session current() {
    if (!isRunning()) {
      throw notOpen();
    }
    return latest;
  }

  /** Explains why something whose session is not open cannot be used. */
  static MessagingException notOpen() {
    if (latest == null) {
      return new MessagingException("MPI.Init has not been called; call it first");
    }
    return new MessagingException(
        latest.open
            ? "the communicator or request dates from before the last MPI.Finalize;"
                + " make it again, starting from MPI.COMM_WORLD"
            : "MPI.Finalize has been called; make this call before it");
  }

  void finish() {
    FreedReceives.finish();
    open = false;
    member.beginFinalize();
    endpoint.close();
  }

  /** Finalizes for a program that has ended without doing so. */
  @Override
  public void run() {
    finish();
  }
}
