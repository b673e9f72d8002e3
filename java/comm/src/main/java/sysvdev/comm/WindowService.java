package sysvdev.comm;

import sysvdev.engine.MessagingException;
import sysvdev.engine.PeerLostException;
import sysvdev.engine.Uncaught;
import sysvdev.engine.WindowControl;

/**
 * The thread that serves a rank's window to origins that cannot address it, while the program does
 * something else. It sleeps on a bell and not in a receive, so that the deadlock report does not
 * count it, and the program's own messages do not wake it.
 */
final class WindowService extends Thread {
  private final WindowParts window;
  private final Communicator comm;
  private final WindowControl control;
  private volatile boolean isStopped;

  WindowService(WindowParts window) {
    super(null, null, "sysvdev-window", 0, false);
    this.window = window;
    comm = window.link.comm;
    control = window.controls[window.link.rank];
    setDaemon(true);
  }

  @Override
  public void run() {
    try {
      WindowServer server = new WindowServer(window, WindowLink.TO_SERVICE);
      while (!isStopped) {
        serveOne(server);
      }
    } catch (RuntimeException | Error e) {
      // An origin would wait for ever.
      Uncaught.printFatal(e);
      comm.session.abort(1);
    }
  }

  private void serveOne(WindowServer server) {
    try {
      if (window.hasOtherHosts) {
        control.listen(comm.endpoint, WindowLink.KNOCK, comm.context);
      }
    } catch (MessagingException closed) {
      // The endpoint has closed, and the thread is about to be stopped.
    }
    int caller = server.awaitRequest();
    try {
      if (!isStopped) {
        server.serve(caller);
      }
    } catch (MessagingException e) {
      // The program learns of a lost rank by its own calls.
      if (!(e instanceof PeerLostException) && comm.session.open) {
        throw e;
      }
    }
  }

  /** Ends the thread, once no origin has a request under way or the endpoint has closed. */
  void finish() {
    isStopped = true;
    control.ring();
    boolean isInterrupted = false;
    while (isAlive()) {
      try {
        join();
      } catch (InterruptedException e) {
        isInterrupted = true;
      }
    }
    if (isInterrupted) {
      Thread.currentThread().interrupt();
    }
    if (window.hasOtherHosts && comm.session.open) {
      control.stopListening(comm.endpoint);
    }
  }
}
