package programs.random;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import mpi.MPI;
import mpi.Request;
import mpi.Status;

/**
 * One rank cancels some of its sends, while another cancels some of its receives for them. The
 * sends that were not cancelled must fill the receives that were not, in order.
 */
final class Cancels {
  private static final List<SendMode> MODES =
      List.of(SendMode.ISEND, SendMode.ISSEND, SendMode.SEND_INIT, SendMode.SSEND_INIT);

  private final Script script;
  private final int from;
  private final int to;
  private final int tag;
  private final int verdictTag;
  private final List<Message> messages = new ArrayList<>();
  private final List<Receive> receives = new ArrayList<>();
  private int capacity;
  private Request[] sent;
  private Request[] posted;
  /** Of the receives that have been waited for. */
  private Status[] statuses;
  /** By send. The sender tells the receiver. */
  private boolean[] isCancelled;

  private Cancels(Script script) {
    this.script = script;
    from = script.anyRank();
    to = script.oneIn(10) ? from : script.otherRank(from);
    tag = script.newTag();
    verdictTag = script.newTag();
  }

  static void draw(Script script) {
    if (script.isBundled) {
      Cancels cancels = new Cancels(script);
      cancels.drawMessages();
      cancels.drawRace();
      cancels.drawEnd();
    }
  }

  private void drawMessages() {
    // One kibibyte is left for the verdict.
    long room = script.budget - 1024;
    for (int left = script.random.nextInt(1, 12); left > 0; left--) {
      Message message = script.message(from, to, tag, script.anyBytes());
      if (Script.cost(message) <= room) {
        room -= Script.cost(message);
        messages.add(message);
        capacity = Math.max(capacity, message.bytes());
      }
    }
    for (int left = script.random.nextInt(messages.size() + 2); left > 0; left--) {
      receives.add(new Receive(script, script.oneIn(3) ? MPI.ANY_SOURCE : from, tag, capacity));
    }
    sent = new Request[messages.size()];
    isCancelled = new boolean[sent.length];
    posted = new Request[receives.size()];
    statuses = new Status[posted.length];
  }

  private void drawRace() {
    if (script.oneIn(2)) {
      script.addForAll("Barrier", script.comm::Barrier);
    }
    for (int i = 0; i < Math.max(sent.length, posted.length); i++) {
      int next = i;
      int victim = script.random.nextInt(i + 1);
      if (i < sent.length) {
        SendMode mode = script.oneOf(MODES);
        script.add(from, mode + " of " + messages.get(i),
            () -> sent[next] = mode.send(script.comm, messages.get(next)));
      }
      if (i < posted.length) {
        script.add(to, "start of " + receives.get(i),
            () -> posted[next] = receives.get(next).start(script.comm));
      }
      if (victim < sent.length && script.oneIn(2)) {
        script.add(from, "Cancel of " + messages.get(victim), () -> cancelSend(victim));
      }
      if (victim < posted.length && script.oneIn(2)) {
        script.add(to, "Cancel of " + receives.get(victim), () -> cancelReceive(victim));
      }
    }
  }

  private void cancelSend(int index) {
    if (sent[index] != null) {
      sent[index].Cancel();
      isCancelled[index] = sent[index].Wait().Test_cancelled();
      sent[index] = null;
    }
  }

  private void cancelReceive(int index) {
    if (statuses[index] == null) {
      posted[index].Cancel();
      statuses[index] = posted[index].Wait();
    }
  }

  private void drawEnd() {
    Receive late = new Receive(script, from, tag, capacity);
    script.add(from, "Isend of the verdict",
        () -> script.comm.Isend(isCancelled, 0, sent.length, MPI.BOOLEAN, to, verdictTag));
    script.add(to, "Recv of the verdict",
        () -> script.comm.Recv(isCancelled, 0, sent.length, MPI.BOOLEAN, from, verdictTag));
    script.add(to, "receives of what was not cancelled", () -> receiveTheRest(late));
    script.add(from, "Waitall for what was not cancelled", () -> {
      for (Status status : Request.Waitall(sent)) {
        Script.expect(!status.Test_cancelled(), "a send was cancelled unasked");
      }
    });
  }

  private void receiveTheRest(Receive late) {
    List<Message> delivered = new ArrayList<>();
    for (int i = 0; i < sent.length; i++) {
      if (!isCancelled[i]) {
        delivered.add(messages.get(i));
      }
    }
    Iterator<Message> due = delivered.iterator();
    for (int i = 0; i < posted.length; i++) {
      if (statuses[i] == null && due.hasNext()) {
        statuses[i] = posted[i].Wait();
        Script.expect(!statuses[i].Test_cancelled(), "a receive was cancelled unasked");
      }
      cancelReceive(i);
      if (statuses[i].Test_cancelled()) {
        receives.get(i).verifyUntouched();
      } else {
        Script.expect(due.hasNext(), "a cancelled send was delivered");
        receives.get(i).verify(due.next(), statuses[i]);
      }
    }
    due.forEachRemaining(message -> late.verify(message, late.call(script.comm)));
    Script.expect(script.comm.Iprobe(from, tag) == null, "a cancelled send can be probed");
  }
}
