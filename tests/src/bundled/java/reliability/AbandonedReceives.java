package reliability;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import mpi.MPI;
import mpi.Request;
import programs.engine.Checks;

/** What rank 0's receives hold, and for how long. It needs {@link Usage#steadyJvm}. */
public final class AbandonedReceives extends Checks {
  /** A staged receive, a direct one, and one whose message is announced. */
  private static final int[] LENGTHS = {1000, 20_000, MIB};
  private static final int TOTAL_BYTES = 100 * MIB;
  private static final int SLACK_MIB = 40;

  public static void main(String[] args) throws Throwable {
    new AbandonedReceives().run(args);
  }

  public void cancelled() {
    List<Request> kept = new ArrayList<>();
    abandon(false, request -> {
      request.Cancel();
      expect(request.Wait().Test_cancelled(), "the receive stayed");
      kept.add(request);
    });
    expect(kept.stream().allMatch(Request::Is_null), "a request is still active");
  }

  public void cancelledAndForgotten() {
    abandon(false, Request::Cancel);
  }

  public void freed() {
    abandon(true, Request::Free);
  }

  public void forgotten() {
    abandon(true, request -> {});
  }

  private void abandon(boolean isSent, Consumer<Request> ending) {
    Usage before = Usage.now();
    for (int length : LENGTHS) {
      List<WeakReference<int[]>> arrays = new ArrayList<>();
      int batch = MIB / length;
      for (int round = 0; round < TOTAL_BYTES / Integer.BYTES / MIB; round++) {
        for (int i = 0; i < batch && rank == 0; i++) {
          arrays.add(post(length, ending));
        }
        world.Barrier();
        int[] data = new int[length];
        for (int i = 0; i < batch && rank == 1 && isSent; i++) {
          world.Send(data, 0, length, MPI.INT, 0, 0);
        }
        world.Barrier();
      }
      System.gc();
      long held = arrays.stream().filter(array -> !array.refersTo(null)).count();
      expect(held == 0, held + " of " + arrays.size() + " arrays of " + length + " are held");
      long grownMib = Usage.now().privateKib() - before.privateKib() >> 10;
      expect(grownMib <= SLACK_MIB, "grew by " + grownMib + " MiB with arrays of " + length);
    }
  }

  private WeakReference<int[]> post(int length, Consumer<Request> ending) {
    int[] array = new int[length];
    ending.accept(world.Irecv(array, 0, length, MPI.INT, 1, 0));
    return new WeakReference<>(array);
  }

  /** It needs Java 22. */
  public void arenaStaysOpen() throws Exception {
    for (String kind : List.of("ofShared", "ofConfined")) {
      for (int length : LENGTHS) {
        if (rank == 0) {
          receiveIntoArena(kind, length);
        } else {
          world.Barrier();
          world.Send(stamp(new int[length], 7), 0, length, MPI.INT, 0, 0);
        }
      }
    }
  }

  private void receiveIntoArena(String kind, int length) throws Exception {
    Class<?> arenas = Class.forName("java.lang.foreign.Arena");
    AutoCloseable arena = (AutoCloseable) arenas.getMethod(kind).invoke(null);
    Object segment = arenas.getMethod("allocate", long.class).invoke(arena, 4L * length);
    ByteBuffer buffer = (ByteBuffer)
        Class.forName("java.lang.foreign.MemorySegment").getMethod("asByteBuffer").invoke(segment);
    Request request = world.Irecv(buffer.order(ByteOrder.nativeOrder()), 0, length, MPI.INT, 1, 0);
    try {
      arena.close();
      throw new AssertionError(kind + " was closed under a receive of " + length);
    } catch (IllegalStateException inUse) {
      world.Barrier();
    }
    request.Wait();
    int[] data = new int[length];
    buffer.asIntBuffer().get(data);
    expectStamp(data, 7);
    arena.close();
  }
}
