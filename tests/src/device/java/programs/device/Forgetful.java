package programs.device;

import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import javax.management.JMException;
import javax.management.ObjectName;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;
import mpjbuf.Buffer;
import mpjbuf.Type;
import mpjdev.javampjdev.MPJDev;
import xdev.Device;

/** Forgets requests in every way, on one rank, and checks that neither heap nor pool grows. */
public final class Forgetful {
  private static final int ROUNDS = 8;
  private static final int PER_ROUND = 2000;

  /** So long that the blocks of all rounds overflow the pool's first region, and of one do not. */
  private static final int[] DATA = new int[250];

  private interface Step {
    void run() throws Exception;
  }

  private Forgetful() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    MPI.Buffer_attach(ByteBuffer.allocate(10_000));
    int count = DATA.length;
    Step receive = () -> world.Recv(DATA, 0, count, MPI.INT, 0, 0);
    Step send = () -> world.Send(DATA, 0, count, MPI.INT, 0, 0);
    repeat("Isend", () -> world.Isend(DATA, 0, count, MPI.INT, 0, 0), receive);
    repeat("Issend", () -> world.Issend(DATA, 0, count, MPI.INT, 0, 0).Test(), receive);
    repeat("Irsend", () -> world.Irsend(DATA, 0, count, MPI.INT, 0, 0), receive);
    repeat("Bsend", () -> world.Bsend(DATA, 0, count, MPI.INT, 0, 0), receive);
    repeat("Ibsend", () -> world.Ibsend(DATA, 0, count, MPI.INT, 0, 0), receive);
    MPI.Buffer_detach();
    repeat("Start", world.Send_init(DATA, 0, count, MPI.INT, 0, 0)::Start, receive);
    repeat("Irecv", () -> world.Irecv(DATA, 0, count, MPI.INT, 0, 0).Test(), send);

    // The program's own buffer stays its own until it waits.
    Buffer packed = Rank.filled(DATA, true);
    repeat("packed", () -> world.Isend(packed, 0, 1, MPI.PACKED, 0, 0), receive);
    Rank.expect(Type.INT, packed.getSectionHeader());

    Device device = MPJDev.dev;
    mpjdev.Request held = device.isend(packed, device.id(), 1, Rank.CONTEXT);
    device.irecv(Rank.empty(count, false), device.id(), 1, Rank.CONTEXT, null);
    repeat("itest", () -> device.issend(packed, device.id(), 0, Rank.CONTEXT), () -> {
      mpjdev.Request request =
          device.irecv(Rank.empty(count, false), device.id(), 0, Rank.CONTEXT, null);
      while (request.itest() == null) {
        Thread.yield();
      }
    });
    System.gc();
    Rank.expect(held, device.peek());
    Rank.expect(1, device.peek().iwait().tag);

    Request[] requests = {null, world.Issend(new int[] {7}, 0, 1, MPI.INT, 0, 0)};
    System.gc();
    requests[0] = world.Irecv(DATA, 0, 1, MPI.INT, 0, 0);
    Rank.expect(1, Request.Waitany(requests).index + Request.Waitany(requests).index);
    Rank.expect(7, DATA[0]);
    Request sent = world.Isend(DATA, 0, 1, MPI.INT, 0, 0);
    System.gc();
    Rank.expect(sent.req, device.peek());
    receive.run();
    MPI.Finalize();
    System.out.println("nothing is held");
  }

  private static void repeat(String name, Step first, Step second) throws Exception {
    long before = 0;
    for (int round = 0; round < ROUNDS; round++) {
      for (int i = 0; i < PER_ROUND; i++) {
        first.run();
        second.run();
      }
      System.gc();
      before = round == 1 ? used() : before;
    }
    long grown = used() - before;
    if (grown > 40L * ROUNDS * PER_ROUND) {
      throw new AssertionError(name + " holds " + grown + " bytes");
    }
  }

  /** It adds up the live objects, since ZGC counts the heap in use by pages of 2 MiB. */
  private static long used() throws JMException {
    String histogram = (String) ManagementFactory.getPlatformMBeanServer().invoke(
        new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcClassHistogram",
        new Object[] {null}, new String[] {String[].class.getName()});
    return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ')).strip())
        + ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
            .mapToLong(BufferPoolMXBean::getMemoryUsed).sum();
  }
}
