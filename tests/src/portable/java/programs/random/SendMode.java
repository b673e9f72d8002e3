package programs.random;

import java.util.Arrays;
import java.util.List;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.Prequest;
import mpi.Request;

/** The ways to send a message. */
enum SendMode {
  SEND, SSEND, ISEND, ISSEND, FORGOTTEN_ISEND, BSEND, STRIDED_ISEND, SEND_INIT, SSEND_INIT;

  static SendMode any(Script script) {
    List<SendMode> all = List.of(values());
    return script.oneOf(script.isBundled ? all : all.subList(0, BSEND.ordinal()));
  }

  static Request started(Prequest request) {
    request.Start();
    return request;
  }

  boolean hasRequest() {
    return this != SEND && this != SSEND && this != BSEND && this != FORGOTTEN_ISEND;
  }

  /** Returns null unless the mode {@link #hasRequest}. */
  Request send(Comm comm, Message message) {
    byte[] data = message.payload();
    int to = message.destination();
    int tag = message.tag();
    Request request = null;
    switch (this) {
      case SEND -> comm.Send(data, 0, data.length, MPI.BYTE, to, tag);
      case SSEND -> comm.Ssend(data, 0, data.length, MPI.BYTE, to, tag);
      case BSEND -> comm.Bsend(data, 0, data.length, MPI.BYTE, to, tag);
      case FORGOTTEN_ISEND -> comm.Isend(data, 0, data.length, MPI.BYTE, to, tag);
      case ISEND -> request = comm.Isend(data, 0, data.length, MPI.BYTE, to, tag);
      case ISSEND -> request = comm.Issend(data, 0, data.length, MPI.BYTE, to, tag);
      case STRIDED_ISEND -> {
        Datatype everyOther = Datatype.Vector(data.length, 1, 2, MPI.BYTE);
        data = spread(data);
        request = comm.Isend(data, 0, 1, everyOther, to, tag);
      }
      case SEND_INIT -> request = started(comm.Send_init(data, 0, data.length, MPI.BYTE, to, tag));
      default -> request = started(comm.Ssend_init(data, 0, data.length, MPI.BYTE, to, tag));
    }
    // Every send has taken its copy by now.
    Arrays.fill(data, (byte) -1);
    return request;
  }

  private static byte[] spread(byte[] data) {
    byte[] wide = new byte[2 * data.length];
    for (int i = 0; i < data.length; i++) {
      wide[2 * i] = data[i];
    }
    return wide;
  }
}
