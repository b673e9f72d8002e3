package sysvdev.comm;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import sysvdev.engine.Endpoint;
import sysvdev.engine.Member;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Recorder;

/** One cycle from Init to Finalize. */
public final class Session implements Runnable {
  private static volatile Session latest;

  /** The caller's rank in the job, which is -1 until the first Init. */
  private static int rank = -1;

  final Member member;
  final Endpoint endpoint;
  private final Thread mainThread = Thread.currentThread();
  final BufferedSends bufferedSends;

  /** Those that the program has not freed. */
  final Set<WindowParts> windows = ConcurrentHashMap.newKeySet();

  /** Not volatile: a call that races with Finalize is refused by the endpoint instead. */
  boolean open = true;

  private volatile boolean errorsAreFatal;

  private Session(Member member) {
    this.member = member;
    endpoint = Endpoint.open(member, null);
    bufferedSends = new BufferedSends(endpoint);
  }

  /** Joins the job. */
  public static Session start(String[] args) {
    if (isRunning()) {
      throw new MessagingException("MPI is initialized already; call MPI.Finalize first");
    }
    return start(Member.join(args == null ? new String[0] : args, true));
  }

  /** Joins the job, or if the program was started as no rank makes a job of one. */
  public static Session startOrRunAlone(String[] args) {
    return start(Member.joinOrRunAlone(args));
  }

  private static Session start(Member member) {
    rank = member.rank();
    latest = new Session(member);
    member.oweFinalize(latest);
    return latest;
  }

  /** Returns the session that is open or was so last, or null before the first Init. */
  public static Session latest() {
    return latest;
  }

  public static boolean isRunning() {
    Session session = latest;
    return session != null && session.open;
  }

  /** Returns the open session, or throws. */
  public static Session current() {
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

  /** Returns the caller's rank in the job, or -1 before the first Init. */
  public static int rank() {
    return rank;
  }

  /** Ends a call that communicates. It began when {@link Recorder#enter} returned {@code start}. */
  public static void leave(long start) {
    if (Recorder.ON) {
      Recorder.leave(rank, start);
    }
    if (FreedReceives.exist) {
      FreedReceives.deliverArrived();
    }
  }

  /** Returns the program's own arguments. */
  public String[] userArguments() {
    return member.userArguments();
  }

  /** Tells whether the calling thread started the session. */
  public boolean isMainThread() {
    return mainThread == Thread.currentThread();
  }

  public BufferedSends bufferedSends() {
    return bufferedSends;
  }

  /** Applies to calls without a communicator, and to communicators that have no setting. */
  public void setErrorsAreFatal(boolean fatal) {
    errorsAreFatal = fatal;
  }

  public boolean errorsAreFatal() {
    return errorsAreFatal;
  }

  /** Ends the whole job with the given exit status. */
  public void abort(int status) {
    member.abort(status);
  }

  /** Leaves the job, once all ranks do. */
  public void finish() {
    FreedReceives.finish();
    open = false;
    member.beginFinalize();
    try {
      endpoint.close();
    } finally {
      for (WindowParts window : windows) {
        window.close();
      }
    }
  }

  /** Finalizes for a program that has ended without doing so. */
  @Override
  public void run() {
    finish();
  }
}
