package programs.random;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import mpi.Request;
import mpi.Status;

/** A send or receive that has been started. */
final class Pending {
  final int rank;
  /** Null in a send. */
  final Receive receive;
  /** In a receive, null until the model has matched it. */
  Message message;
  boolean isMatched;
  /** Null on other ranks, and after completion. */
  Request request;

  Pending(int rank, Receive receive, Message message) {
    this.rank = rank;
    this.receive = receive;
    this.message = message;
  }

  void finish(Status status) {
    request = null;
    if (receive != null) {
      receive.verify(message, status);
    }
  }

  /** The ways to complete requests. MPJ Express has the first five right. */
  enum Completion {
    WAIT, TEST, WAITALL, WAITANY, TESTANY, TESTALL, WAITSOME, TESTSOME;

    static Completion any(Script script) {
      List<Completion> all = List.of(values());
      return script.oneOf(script.isBundled ? all : all.subList(0, TESTALL.ordinal()));
    }

    /** Completes those that are due. A call that picks its requests may pick the others too. */
    void complete(List<Pending> due, List<Pending> others) {
      for (List<Pending> left = active(due); !left.isEmpty(); left = active(due)) {
        if (this != WAIT && this != TEST && this != WAITALL && this != TESTALL) {
          left.addAll(active(others));
          Collections.reverse(left);
        }
        completeSome(left);
      }
    }

    private void completeSome(List<Pending> active) {
      Request[] requests = active.stream().map(it -> it.request).toArray(Request[]::new);
      Status[] statuses = switch (this) {
        case WAIT -> new Status[] {requests[0].Wait()};
        case TEST -> new Status[] {Script.poll(requests[0]::Test)};
        case WAITALL -> Request.Waitall(requests);
        case TESTALL -> Script.poll(() -> Request.Testall(requests));
        case WAITANY -> new Status[] {Request.Waitany(requests)};
        case TESTANY -> new Status[] {Script.poll(() -> Request.Testany(requests))};
        case WAITSOME -> Request.Waitsome(requests);
        case TESTSOME -> Script.poll(() -> {
          Status[] some = Request.Testsome(requests);
          return some.length == 0 ? null : some;
        });
      };
      boolean isInOrder = this == WAIT || this == TEST || this == WAITALL || this == TESTALL;
      for (int i = 0; i < statuses.length; i++) {
        active.get(isInOrder ? i : statuses[i].index).finish(statuses[i]);
      }
    }

    private static List<Pending> active(List<Pending> all) {
      return new ArrayList<>(all.stream().filter(it -> it.request != null).toList());
    }
  }
}
