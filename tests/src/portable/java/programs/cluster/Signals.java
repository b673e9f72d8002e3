package programs.cluster;

import java.lang.reflect.Proxy;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import mpi.MPI;

/** Handles the signals that its arguments name, waits for as many, and prints all that came. */
public final class Signals {
  private Signals() {}

  public static void main(String[] args) throws Exception {
    String[] names = MPI.Init(args);
    BlockingQueue<String> caught = new LinkedBlockingQueue<>();
    for (String name : names) {
      handle(name, () -> caught.add(name));
    }
    MPI.COMM_WORLD.Barrier();
    int rank = MPI.COMM_WORLD.Rank();
    System.out.println("rank " + rank + " is ready");
    StringBuilder line = new StringBuilder("rank " + rank + " caught");
    for (int count = 0; count < names.length; count++) {
      line.append(' ').append(caught.poll(60, TimeUnit.SECONDS));
      System.out.println(line);
    }
    // Time for a second copy to arrive.
    Thread.sleep(300);
    MPI.Finalize();
    System.out.println(line + " and " + caught.size() + " more");
  }

  /** By reflection, since javac warns of {@code sun.misc}. */
  private static void handle(String name, Runnable action) throws ReflectiveOperationException {
    Class<?> signal = Class.forName("sun.misc.Signal");
    Class<?> handler = Class.forName("sun.misc.SignalHandler");
    Object proxy = Proxy.newProxyInstance(Signals.class.getClassLoader(), new Class<?>[] {handler},
        (self, method, arguments) -> {
          action.run();
          return null;
        });
    signal.getMethod("handle", signal, handler)
        .invoke(null, signal.getConstructor(String.class).newInstance(name), proxy);
  }
}
