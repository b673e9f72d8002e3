package xdev.sysvdev;

import java.util.List;
import java.util.function.BooleanSupplier;
import mpi.Intracomm;
import mpi.MPI;
import mpjbuf.Buffer;
import mpjdev.Request;
import mpjdev.Status;
import mpjdev.javampjdev.MPJDev;
import sysvdev.SysVException;
import sysvdev.engine.Endpoint;
import sysvdev.engine.Member;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Recorder;
import xdev.Device;
import xdev.ProcessID;
import xdev.XDevException;

/**
 * An MPJ Express device over System V shared memory. Any number of threads may call at once, and a
 * failure is an {@link XDevException} that names the rank and the call.
 */
public final class SysVDevice implements Device {
  /** Null before {@link #init} and after {@link #finish}. */
  private volatile Channel channel;
  private Member member;

  /** Creates a device that holds nothing until {@link #init}. */
  public SysVDevice() {}

  /**
   * Creates this rank's segment and joins the job. A second call before {@link #finish}
   * returns the same ids.
   *
   * @param args the rank, the number of ranks and {@code sysvdev}, then the program's arguments
   */
  @Override
  public synchronized ProcessID[] init(String[] args) {
    if (channel == null) {
      try {
        member = Member.join(args, false);
        channel = new Channel(Endpoint.open(member, new InFinalize()));
        member.oweFinalize(new Finalizer());
      } catch (MessagingException | SysVException e) {
        throw Channel.exception("Init: " + e.getMessage(), e);
      }
    }
    return channel.ids();
  }

  /** Delivers what is still buffered, waits for the other ranks, and frees the segments. */
  @Override
  public synchronized void finish() {
    Channel open = open("Finalize");
    channel = null;
    member.beginFinalize();
    try {
      open.close();
    } catch (MessagingException e) {
      throw open.failure("Finalize", e);
    }
  }

  @Override
  public ProcessID id() {
    return open("id").self();
  }

  @Override
  public int getSendOverhead() {
    return 0;
  }

  @Override
  public int getRecvOverhead() {
    return 0;
  }

  @Override
  public void send(Buffer buffer, ProcessID destination, int tag, int context) {
    sendAndWait("Send", buffer, destination, tag, context, false);
  }

  @Override
  public void ssend(Buffer buffer, ProcessID destination, int tag, int context) {
    sendAndWait("Ssend", buffer, destination, tag, context, true);
  }

  @Override
  public Request isend(Buffer buffer, ProcessID destination, int tag, int context) {
    return startSend("Isend", buffer, destination, tag, context, false);
  }

  @Override
  public Request issend(Buffer buffer, ProcessID destination, int tag, int context) {
    return startSend("Issend", buffer, destination, tag, context, true);
  }

  @Override
  public Status recv(Buffer buffer, ProcessID source, int tag, int context) {
    Channel open = open("Recv");
    long entered = Recorder.enter();
    try {
      return open.recv(buffer, source, tag, context);
    } catch (MessagingException e) {
      throw open.failure("Recv", e);
    } finally {
      Recorder.leave(open.rank, entered);
    }
  }

  @Override
  public Request irecv(Buffer buffer, ProcessID source, int tag, int context, Status status) {
    Channel open = open("Irecv");
    long entered = Recorder.enter();
    try {
      long ticket = open.irecv(buffer, source, tag, context);
      return open.track(ticket, buffer, status == null ? Channel.blankStatus(tag) : status);
    } catch (MessagingException e) {
      throw open.failure("Irecv", e);
    } finally {
      Recorder.leave(open.rank, entered);
    }
  }

  @Override
  public Status probe(ProcessID source, int tag, int context) {
    return look("Probe", source, tag, context, true);
  }

  @Override
  public Status iprobe(ProcessID source, int tag, int context) {
    return look("Iprobe", source, tag, context, false);
  }

  /** Probes on behalf of {@code destination}. Only messages to this rank can match. */
  @Override
  public Status iprobe(ProcessID source, ProcessID destination, int tag, int context) {
    return id().uuid().equals(destination.uuid()) ? iprobe(source, tag, context) : null;
  }

  /** Receives a message for {@code destination} if one has arrived, and else returns null. */
  @Override
  public Status iprobeAndFetch(
      ProcessID source, ProcessID destination, int tag, int context, Buffer buffer) {
    if (iprobe(source, destination, tag, context) == null) {
      return null;
    }
    Channel open = open("Recv");
    try {
      return open.recvIfArrived(buffer, source, tag, context);
    } catch (MessagingException e) {
      throw open.failure("Recv", e);
    }
  }

  /** Waits for a completed request that has been neither waited for nor returned from here. */
  @Override
  public Request peek() {
    Channel open = open("peek");
    long entered = Recorder.enter();
    try {
      return open.outstanding.takeCompleted();
    } catch (MessagingException e) {
      throw open.failure("peek", e);
    } finally {
      Recorder.leave(open.rank, entered);
    }
  }

  private void sendAndWait(
      String call, Buffer buffer, ProcessID to, int tag, int context, boolean synchronous) {
    Channel open = open(call);
    long entered = Recorder.enter();
    try {
      open.send(buffer, to, tag, context, synchronous, true);
    } catch (MessagingException e) {
      throw open.failure(call, e);
    } finally {
      Recorder.leave(open.rank, entered);
    }
  }

  private Request startSend(
      String call, Buffer buffer, ProcessID to, int tag, int context, boolean synchronous) {
    Channel open = open(call);
    long entered = Recorder.enter();
    try {
      long ticket = open.send(buffer, to, tag, context, synchronous, false);
      return open.track(ticket, null, new Status(open.self().uuid(), tag, -1));
    } catch (MessagingException e) {
      throw open.failure(call, e);
    } finally {
      Recorder.leave(open.rank, entered);
    }
  }

  private Status look(String call, ProcessID source, int tag, int context, boolean block) {
    Channel open = open(call);
    long entered = Recorder.enter();
    try {
      return open.probe(source, tag, context, block);
    } catch (MessagingException e) {
      throw open.failure(call, e);
    } finally {
      Recorder.leave(open.rank, entered);
    }
  }

  private Channel open(String call) {
    Channel open = channel;
    if (open == null) {
      throw new XDevException(
          call + ": the device is not running; call it between MPI.Init and MPI.Finalize");
    }
    return open;
  }

  /** Finalizes for a program that has ended without doing so. */
  private final class Finalizer implements Runnable {
    @Override
    public void run() {
      if (MPJDev.dev != SysVDevice.this || !MPI.Initialized()) {
        finish();
        return;
      }
      // MPI.Finalize begins with a barrier, in which other ranks may be waiting for this one.
      MPI.Finalize();
    }
  }

  /**
   * MPJ Express's Finalize begins with a barrier of ordinary messages, and tells the device nothing
   * until that is over. After Init, it is the only collective that class MPI itself calls.
   */
  private static final class InFinalize implements BooleanSupplier {
    @Override
    public boolean getAsBoolean() {
      List<?> classes =
          StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
              .walk(frames -> frames.map(StackWalker.StackFrame::getDeclaringClass).toList());
      int caller = classes.indexOf(MPI.class);
      return caller > 0 && classes.get(caller - 1) == Intracomm.class && MPI.Initialized();
    }
  }
}
