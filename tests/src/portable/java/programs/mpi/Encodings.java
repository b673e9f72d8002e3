package programs.mpi;

import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Supplier;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.User_function;
import mpjbuf.Buffer;
import mpjbuf.BufferException;
import mpjbuf.BufferUnderflowException;
import mpjbuf.DynamicBufferException;
import mpjbuf.SectionSizeMismatchException;
import mpjbuf.Type;
import mpjbuf.TypeMismatchException;
import mpjbuf.WrongStateException;

/** What package mpi turns into bytes itself: sections, packed data, odd objects, user values. */
public final class Encodings {
  private final Intracomm world = MPI.COMM_WORLD;
  private final int rank = world.Rank();
  private final int next = (rank + 1) % world.Size();
  private final int previous = (rank + world.Size() - 1) % world.Size();

  private record Answer(String text) implements InvocationHandler, Serializable {
    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) {
      return text;
    }
  }

  private static final class SumOfNaturals extends User_function {
    @Override
    public void Call(Object in, int from, Object inout, int to, int count, Datatype type) {
      if (((int[]) in)[from] < 0) {
        throw new MPIException("negative operand");
      }
      ((int[]) inout)[to] += ((int[]) in)[from];
    }
  }

  private interface BufferCall {
    void run() throws BufferException;
  }

  private Encodings() {}

  public static void main(String[] args) throws BufferException {
    MPI.Init(args);
    Encodings checks = new Encodings();
    checks.sectionsArriveAsWritten();
    misusedBufferThrowsAsUnderMpjExpress();
    checks.packedMatchesPlain();
    checks.classesProxiesAndDeepArraysArrive();
    checks.missingContextLoaderFallsBackToTheCallers();
    checks.failedOperationEndsOnEveryRank();
    checks.onlyMembersCallCreate();
    MPI.Finalize();
  }

  private void sectionsArriveAsWritten() throws BufferException {
    Buffer out = new Buffer(64);
    // The second round reuses the buffer without a clear, as sending under MPJ Express allows.
    for (int round = 0; round < 2; round++) {
      out.putSectionHeader(Type.BOOLEAN);
      out.write(new boolean[] {false, true}, 1, 1);
      out.putSectionHeader(Type.LONG_DYNAMIC);
      out.write(new long[] {rank, round}, 0, 2);
      out.write(new long[] {Long.MIN_VALUE}, 0, 1);
      out.putSectionHeader(Type.OBJECT);
      out.write(new Object[] {"a", null, 3}, 0, 3);
      world.Send(out, 0, 1, MPI.PACKED, next, 0);

      Buffer in = new Buffer(64);
      world.Recv(in, 0, 1, MPI.PACKED, previous, 0);
      boolean[] flag = new boolean[1];
      equal(Type.BOOLEAN, in.getSectionHeader());
      in.read(flag, 0, 1);
      equal(Type.LONG_DYNAMIC, in.getSectionHeader());
      equal(3, in.getSectionSize());
      long[] longs = new long[3];
      in.read(longs, 0, 1);
      equal(2, in.getRemaining());
      try {
        in.read(new int[1], 0, 1);
        throw new AssertionError("longs were read as ints");
      } catch (TypeMismatchException expected) {
        in.read(longs, 1, 2);
      }
      equal(Type.OBJECT, in.getSectionHeader());
      Object[] objects = new Object[3];
      in.read(objects, 0, 2);
      in.read(objects, 2, 1);
      equal(
          new Object[] {true, new long[] {previous, round, Long.MIN_VALUE}, "a", null, 3},
          new Object[] {flag[0], longs, objects[0], objects[1], objects[2]});
    }
  }

  private static void misusedBufferThrowsAsUnderMpjExpress() throws BufferException {
    Buffer buffer = new Buffer(64);
    int[] two = new int[2];
    throwsA(WrongStateException.class, () -> buffer.write(two, 0, 1));
    buffer.putSectionHeader(Type.INT);
    buffer.write(two, 0, 1);
    throwsA(WrongStateException.class, buffer::getSectionHeader);
    buffer.commit();
    throwsA(WrongStateException.class, () -> buffer.read(two, 0, 1));
    buffer.getSectionHeader();
    throwsA(SectionSizeMismatchException.class, () -> buffer.read(two, 0, 2));
    throwsA(SectionSizeMismatchException.class, buffer::getSectionHeader);
    buffer.read(two, 0, 1);
    throwsA(BufferUnderflowException.class, buffer::getSectionHeader);
    buffer.clear();
    buffer.putSectionHeader(Type.OBJECT);
    throwsA(DynamicBufferException.class, () -> buffer.write(new Object[] {buffer}, 0, 1));
  }

  private static void throwsA(Class<?> expected, BufferCall call) {
    try {
      call.run();
    } catch (BufferException e) {
      equal(expected, e.getClass());
      return;
    }
    throw new AssertionError("no " + expected);
  }

  private void packedMatchesPlain() {
    Buffer packed = new Buffer(64);
    int end = world.Pack(new int[] {1}, 0, 1, MPI.INT, packed, 0);
    end = world.Pack(new int[] {2, 3}, 0, 2, MPI.INT, packed, end);
    for (int i = 0; i < 3; i++) {
      world.Send(packed, 0, end, MPI.PACKED, next, 0);
    }
    int[] ints = new int[4];
    equal(3, world.Probe(previous, 0).Get_count(MPI.INT));
    equal(3, world.Irecv(ints, 0, 4, MPI.INT, previous, 0).Wait().Get_count(MPI.INT));
    equal(new int[] {1, 2, 3, 0}, ints);
    fails("truncated", () -> world.Recv(ints, 0, 2, MPI.INT, previous, 0));
    fails("packed as INT", () -> world.Recv(new float[3], 0, 3, MPI.FLOAT, previous, 0));

    world.Send(new int[] {4, 5}, 0, 2, MPI.INT, next, 0);
    world.Recv(packed, 0, 64, MPI.PACKED, previous, 0);
    world.Unpack(packed, world.Unpack(packed, 0, ints, 3, 1, MPI.INT), ints, 0, 1, MPI.INT);
    equal(new int[] {5, 2, 3, 4}, ints);
    fails("packed as INT", () -> world.Unpack(packed, 0, new Object[1], 0, 1, MPI.OBJECT));

    String[] words = new String[2];
    world.Send(new String[] {"x", "y"}, 0, 2, MPI.OBJECT, next, 0);
    world.Recv(packed, 0, 64, MPI.PACKED, previous, 0);
    fails("packed together", () -> world.Unpack(packed, 0, words, 0, 1, MPI.OBJECT));
    world.Send(packed, 0, packed.getSize(), MPI.PACKED, next, 0);
    world.Recv(words, 0, 2, MPI.OBJECT, previous, 0);
    equal(new String[] {"x", "y"}, words);
  }

  private void classesProxiesAndDeepArraysArrive() {
    Object[] classes = {int.class, void.class, Thread.class, Runnable.class, Answer[][].class};
    equal(classes, pass(classes));
    Object proxy =
        Proxy.newProxyInstance(
            Encodings.class.getClassLoader(), new Class<?>[] {Supplier.class}, new Answer("yes"));
    equal("yes", ((Supplier<?>) pass(proxy)).get());
    Object nest = new int[] {7};
    for (int depth = 0; depth < 40; depth++) {
      nest = new Object[] {nest};
      equal(nest, pass(nest));
    }
    Object[] cycle = {null};
    cycle[0] = cycle;
    Object[] copy = (Object[]) pass(cycle);
    equal(true, copy[0] == copy);
  }

  private void missingContextLoaderFallsBackToTheCallers() {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    Thread.currentThread().setContextClassLoader(null);
    equal(new Answer("found"), pass(new Answer("found")));
    Thread.currentThread().setContextClassLoader(loader);
  }

  private void failedOperationEndsOnEveryRank() {
    Op sum = new Op(new SumOfNaturals(), true);
    int[] box = {-1, 0};
    fails("negative operand", () -> world.Allreduce(box, 0, box, 0, 1, MPI.INT, sum));
    int count = rank == 0 ? 2 : 1;
    fails("matching counts", () -> world.Allreduce(box, 0, box, 0, count, MPI.INT, sum));
    box[0] = 1;
    world.Allreduce(box, 0, box, 0, 1, MPI.INT, sum);
    equal(world.Size(), box[0]);
  }

  private void onlyMembersCallCreate() {
    if (rank > 0) {
      Intracomm rest = world.Create(world.Group().Excl(new int[] {0}));
      int[] box = {rank};
      rest.Bcast(box, 0, 1, MPI.INT, 0);
      equal(new int[] {1, rank - 1}, new int[] {box[0], rest.Rank()});
    }
    world.Barrier();
  }

  private Object pass(Object value) {
    Object[] box = {value};
    world.Sendrecv_replace(box, 0, 1, MPI.OBJECT, next, 0, previous, 0);
    return box[0];
  }

  private static void equal(Object expected, Object actual) {
    if (!Objects.deepEquals(expected, actual)) {
      throw new AssertionError(Arrays.deepToString(new Object[] {expected, actual}));
    }
  }

  private static void fails(String part, Runnable call) {
    try {
      call.run();
    } catch (MPIException e) {
      if (e.getMessage().contains(part)) {
        return;
      }
      throw e;
    }
    throw new AssertionError("no MPIException with " + part);
  }
}
