package conformance;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import mpi.Comm;
import mpi.Datatype;
import mpi.Group;
import mpi.MPI;
import mpi.MPIException;
import mpi.Prequest;

/** The calls of mpiJava that MPJ Express lacks. Arguments are those of {@link Conformance}. */
public final class MpiJavaForms extends Suite {
  public static void main(String[] args) throws ReflectiveOperationException {
    Conformance.run(List.of(MPI.Init(args)), List.of(new MpiJavaForms()));
  }

  public void stackTraceShowsOnlyTheProgram() {
    StringWriter text = new StringWriter();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      world.Send(null, 0, 1, MPI.INT, next, 0);
    } catch (MPIException e) {
      e.printStackTrace(new PrintWriter(text));
      e.printStackTrace(new PrintStream(bytes));
    }
    equal(text.toString(), bytes.toString(), "the trace on a stream");
    expect(bytes.toString().contains("stackTraceShowsOnlyTheProgram"), "the caller is missing");
    expect(!bytes.toString().contains("at sysvdev."), "the trace shows the library's frames");
  }

  public void packAndUnpack() {
    byte[] out = new byte[world.Pack_size(2, MPI.INT) + world.Pack_size(1, MPI.DOUBLE)];
    int middle = world.Pack(ints(0, rank, 7), 1, 2, MPI.INT, out, 0);
    int end = world.Pack(new double[] {0.5}, 0, 1, MPI.DOUBLE, out, middle);
    byte[] in = new byte[end + 9];
    int count = world.Sendrecv(out, 0, end, MPI.PACKED, next, 0,
        in, 0, in.length, MPI.PACKED, previous, 0).Get_count(MPI.PACKED);
    int[] pair = new int[2];
    double[] half = new double[1];
    int read = world.Unpack(in, world.Unpack(in, 0, pair, 0, 2, MPI.INT), half, 0, 1, MPI.DOUBLE);
    equal(new Object[] {end, end, ints(previous, 7), 0.5},
        new Object[] {count, read, pair, half[0]}, "count, position and data");
  }

  public void overrunsAreRefused() {
    refuses("Pack", () -> world.Pack(new int[77], 0, 77, MPI.INT, new byte[99], 0), 99);
    refuses("Unpack", () -> world.Unpack(new byte[99], 777, new int[1], 0, 1, MPI.INT), 777);
  }

  public void freedHandlesAreRefused() {
    Datatype type = Datatype.Contiguous(1, MPI.INT);
    Prequest send = world.Ssend_init(ints(5), 0, 1, type, next, 0);
    send.Start();
    send.Free();
    expect(send.Is_null(), "a freed request is not null");
    equal(5, receiveInt(previous, 0), "the message of a freed request");
    refuses("Start", send::Start, "free");
    type.Free();
    refuses("Send", () -> world.Send(ints(1), 0, 1, type, next, 0), "free");
    Group group = world.Group();
    group.Free();
    refuses("Size", group::Size, "free");

    world.Issend(ints(6), 0, 1, MPI.INT, next, 0).Free();
    equal(6, receiveInt(previous, 0), "the message of a freed request");
  }

  public void clonesInheritAttributesAndHandlers() {
    Comm first = (Comm) world.clone();
    first.Attr_put(100, "old");
    first.Errorhandler_set(MPI.ERRORS_ARE_FATAL);
    Comm second = (Comm) first.clone();
    first.Attr_put(100, "new");
    equal(List.of("new", "old"), List.of(first.Attr_get(100), second.Attr_get(100)), "the values");
    equal(List.of(MPI.ERRORS_RETURN, MPI.ERRORS_ARE_FATAL),
        List.of(world.Errorhandler_get(), second.Errorhandler_get()), "the handlers");
    first.Free();
    expect(first.Is_null() && !second.Is_null(), "Is_null does not tell which was freed");
    second.Free();
  }

  public void bufferAttach() {
    MPI.Buffer_attach(new byte[world.Pack_size(1, MPI.INT) + MPI.BSEND_OVERHEAD]);
    world.Bsend(ints(rank), 0, 1, MPI.INT, next, 0);
    equal(previous, receiveInt(previous, 0), "the message");
    refuses("Bsend", () -> world.Bsend(new int[777], 0, 777, MPI.INT, next, 0), 4 * 777);
    MPI.Buffer_detach();
    refuses("Bsend", () -> world.Bsend(ints(1), 0, 1, MPI.INT, next, 0), "Buffer_attach");
  }
}
