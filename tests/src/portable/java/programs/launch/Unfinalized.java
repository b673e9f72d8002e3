package programs.launch;

import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import mpi.MPI;

/**
 * The other ranks send rank 0 more than their inboxes hold, wait for none of it, and end without
 * Finalize in the way that the argument names. Rank 0 receives it all afterwards.
 */
public final class Unfinalized {
  private static final int LENGTH = 3 << 20;
  private static final long DELAY_NANOS = 300_000_000;

  private Unfinalized() {}

  public static void main(String[] args) {
    String how = args[args.length - 1];
    MPI.Init(args);
    if (MPI.COMM_WORLD.Rank() == 0) {
      receive();
      if (how.equals("some") || how.equals("finalizing-hook")) {
        MPI.Finalize();
      }
      return;
    }
    switch (how) {
      case "thread" -> new Thread(Unfinalized::sendLater).start();
      case "sending-hook" -> atExit(Unfinalized::sendLater);
      case "finalizing-hook" -> atExit(() -> {
        sendLater();
        MPI.Finalize();
      });
      case "exit" -> {
        send();
        new Thread(Unfinalized::listen).start();
        System.exit(0);
      }
      default -> {
        send();
        Thread listener = new Thread(Unfinalized::listen);
        listener.setDaemon(true);
        listener.start();
      }
    }
  }

  private static void atExit(Runnable action) {
    Runtime.getRuntime().addShutdownHook(new Thread(action));
  }

  /** For a message that never comes. */
  private static void listen() {
    MPI.COMM_WORLD.Recv(new int[1], 0, 1, MPI.INT, MPI.ANY_SOURCE, 9);
  }

  private static void sendLater() {
    LockSupport.parkNanos(DELAY_NANOS);
    send();
  }

  private static void send() {
    MPI.COMM_WORLD.Isend(payload(MPI.COMM_WORLD.Rank()), 0, LENGTH, MPI.INT, 0, 0);
  }

  private static void receive() {
    LockSupport.parkNanos(2 * DELAY_NANOS);
    int[] received = new int[LENGTH];
    for (int sender = 1; sender < MPI.COMM_WORLD.Size(); sender++) {
      MPI.COMM_WORLD.Recv(received, 0, LENGTH, MPI.INT, sender, 0);
      if (!Arrays.equals(payload(sender), received)) {
        throw new AssertionError("the message of rank " + sender + " is wrong");
      }
    }
    System.out.println("received everything");
  }

  private static int[] payload(int sender) {
    int[] values = new int[LENGTH];
    Arrays.setAll(values, index -> index * 31 + sender);
    return values;
  }
}
