package programs.profile;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import mpi.MPI;
import mpi.Request;

/** Rank 0 sends to seven others after a second, and each spends that time in a way of its own. */
public final class WaysToWait {
  private static final long WORK_NANOS = 300_000;

  private WaysToWait() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    MPI.COMM_WORLD.Barrier();
    switch (MPI.COMM_WORLD.Rank()) {
      case 0 -> sendLate();
      case 1 -> workBesideListener();
      case 2 -> listenBesideWorker();
      case 3 -> workBetweenPolls();
      case 4 -> pollTightly();
      case 5 -> sleepBetweenPolls();
      case 6 -> listen().join();
      default -> listenBesideReader();
    }
    MPI.Finalize();
  }

  private static void sendLate() throws InterruptedException {
    Thread.sleep(1000);
    for (int rank = 1; rank < MPI.COMM_WORLD.Size(); rank++) {
      MPI.COMM_WORLD.Send(new int[1], 0, 1, MPI.INT, rank, 0);
    }
  }

  private static void workBesideListener() {
    for (Thread listener = listen(); listener.isAlive(); ) {
      work();
    }
  }

  private static void listenBesideWorker() {
    Thread worker = new Thread(() -> {
      while (!Thread.interrupted()) {
        work();
      }
    });
    worker.start();
    receive();
    worker.interrupt();
  }

  private static void workBetweenPolls() {
    while (MPI.COMM_WORLD.Iprobe(0, 0) == null) {
      work();
    }
    receive();
  }

  private static void pollTightly() {
    Request request = MPI.COMM_WORLD.Irecv(new int[1], 0, 1, MPI.INT, 0, 0);
    while (request.Test() == null) {
      Thread.onSpinWait();
    }
  }

  private static void sleepBetweenPolls() throws InterruptedException {
    while (MPI.COMM_WORLD.Iprobe(MPI.ANY_SOURCE, 0) == null) {
      Thread.sleep(2);
    }
    receive();
  }

  /** To Java, a thread that is blocked in a read is runnable. */
  private static void listenBesideReader() throws IOException {
    Pipe pipe = Pipe.open();
    new Thread(() -> {
      try {
        pipe.source().read(ByteBuffer.allocate(1));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }).start();
    receive();
    pipe.sink().close();
  }

  private static Thread listen() {
    Thread listener = new Thread(WaysToWait::receive, "listener");
    listener.start();
    return listener;
  }

  private static void receive() {
    MPI.COMM_WORLD.Recv(new int[1], 0, 1, MPI.INT, 0, 0);
  }

  private static void work() {
    for (long began = System.nanoTime(); System.nanoTime() - began < WORK_NANOS; ) {
      Thread.onSpinWait();
    }
  }
}
