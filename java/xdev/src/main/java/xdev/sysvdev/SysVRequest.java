package xdev.sysvdev;

import mpi.MPIException;
import mpjbuf.Buffer;
import mpjdev.CompletionHandler;
import mpjdev.Request;
import mpjdev.Status;
import sysvdev.engine.Endpoint;
import sysvdev.engine.Envelope;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Recorder;
import sysvdev.engine.WaitInterruptedException;

/**
 * A non-blocking send or receive. It is <em>settled</em> once the buffer and status are final, by
 * {@link #itest} or {@link #iwait}. Handlers run in the first {@code iwait}, except the one that
 * only returns a send's block to the pool.
 */
final class SysVRequest extends Request {
  final Outstanding.Entry entry;

  private final long ticket;
  private final Channel channel;
  /** Null for a send. */
  private final Buffer target;
  private final Status status;

  private boolean settled;
  private MessagingException failure;
  private volatile boolean waited;

  SysVRequest(Channel channel, long ticket, Buffer target, Status status) {
    this.channel = channel;
    this.ticket = ticket;
    this.target = target;
    this.status = status;
    entry = channel.outstanding.new Entry(this, ticket, target != null);
  }

  @Override
  public void addCompletionHandler(CompletionHandler handler) {
    Handler kind = Handler.of(handler);
    if (kind != Handler.OTHER) {
      // A program on package mpi can get the message only through its own reference.
      entry.weaken();
    }
    if (kind == Handler.POOLED_RECEIVE && target != null) {
      channel.outstanding.reclaim(entry, target.getStaticBuffer());
    }
    if (kind == Handler.POOLED_SEND) {
      // The data has been copied, so the block can go back to the pool now.
      handler.handleCompletion(status);
    } else {
      super.addCompletionHandler(handler);
    }
  }

  /** The lock blocks only a second thread that waits for the same request. */
  @Override
  public synchronized Status iwait() {
    if (waited) {
      return outcome("Wait");
    }
    long entered = Recorder.enter();
    try {
      settle();
      channel.outstanding.remove(entry);
      waited = true;
      complete(outcome("Wait"));
      return status;
    } finally {
      Recorder.leave(channel.rank, entered);
    }
  }

  @Override
  public Status itest() {
    long entered = Recorder.enter();
    try {
      return poll();
    } finally {
      Recorder.leave(channel.rank, entered);
    }
  }

  private Status poll() {
    try {
      if (!waited && !channel.endpoint.test(ticket)) {
        if (Thread.currentThread().isInterrupted() && isPolledByWait()) {
          throw interrupted(new MessagingException("the thread was interrupted"));
        }
        return null;
      }
    } catch (MessagingException e) {
      throw channel.failure("Test", e);
    }
    synchronized (this) {
      settle();
      return outcome("Test");
    }
  }

  /** The transfer goes on, but {@code peek} will not return it. */
  @Override
  public void free() {
    channel.outstanding.free(entry);
  }

  @Override
  public boolean isnull() {
    return waited;
  }

  /** Always fails: MPJ Express would report a cancelled receive as a successful one. */
  @Override
  public boolean cancel() {
    return false;
  }

  private void settle() {
    if (settled || ticket == Endpoint.DONE) {
      return;
    }
    settled = true;
    entry.weaken();
    try {
      Envelope envelope = channel.endpoint.await(ticket, true);
      if (target != null) {
        channel.accept(envelope, target, status);
      }
    } catch (WaitInterruptedException e) {
      settled = false;
      throw interrupted(e);
    } catch (MessagingException e) {
      failure = e;
    } catch (RuntimeException | Error e) {
      // Such as an OutOfMemoryError. A later call must not report success.
      failure = new MessagingException("the request failed earlier with " + e);
      throw e;
    }
  }

  /** MPJ Express's Waitany and Waitsome never block in the device. They test in a loop. */
  private static boolean isPolledByWait() {
    return StackWalker.getInstance().walk(frames -> frames.anyMatch(frame ->
        frame.getClassName().equals("mpi.Request") && frame.getMethodName().startsWith("Wait")));
  }

  /** MPJ Express passes what a request throws on to the program as it is. */
  private MPIException interrupted(MessagingException cause) {
    return new MPIException(channel.failure("Wait", cause));
  }

  private Status outcome(String call) {
    if (failure != null) {
      throw channel.failure(call, failure);
    }
    return status;
  }
}
