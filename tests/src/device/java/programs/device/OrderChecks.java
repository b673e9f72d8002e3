package programs.device;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import mpjbuf.Buffer;
import mpjbuf.Type;
import mpjdev.Request;
import mpjdev.Status;
import xdev.Device;
import xdev.ProcessID;

/** Which receive gets which message. */
final class OrderChecks extends Rank {
  private static final int MESSAGES = 200;
  private static final int LONGEST = 1 << 16;

  OrderChecks(Device device, ProcessID[] ids) {
    super(device, ids);
  }

  public void tagsAndContextsAreWholeAndOnlyMinusTwoIsWild() throws Exception {
    int[] words = {0, -1, -3, 1 << 16, 1 << 24, Integer.MAX_VALUE, Integer.MIN_VALUE};
    for (int word : words) {
      device.send(filled(new int[] {word}, false), ids[(me + 1) % 3], word, CONTEXT);
      device.send(filled(new int[] {~word}, false), ids[(me + 1) % 3], 9, word);
    }
    ProcessID anyone = new ProcessID(Device.ANY_SRC.uuid());
    for (int i = words.length - 1; i >= 0; i--) {
      Buffer buffer = empty(1, false);
      Status status = device.recv(buffer, anyone, Device.ANY_TAG, words[i]);
      expectStatus(status, (me + 2) % 3, 9, Type.INT, 1);
      expect(new int[] {~words[i]}, content(buffer));
      expect(null, device.iprobe(anyone, Device.ANY_TAG, Device.ANY_TAG));
      expect(new int[] {words[i]}, receive((me + 2) % 3, words[i], 1));
    }
  }

  public void messagesOfMixedSizesNeverOvertake() throws Exception {
    Random[] sizes = {null, new Random(1), new Random(2)};
    if (me > 0) {
      for (int i = 0; i < MESSAGES; i++) {
        device.isend(filled(pattern(nextSize(sizes[me]), i), false), ids[0], i, CONTEXT);
      }
      return;
    }
    int[] next = new int[3];
    for (int i = 0; i < 2 * MESSAGES; i++) {
      Buffer buffer = empty(LONGEST, false);
      Status status = device.recv(buffer, Device.ANY_SRC, Device.ANY_TAG, CONTEXT);
      int from = status.srcID.equals(ids[1].uuid()) ? 1 : 2;
      expect(next[from]++, status.tag);
      expect(pattern(nextSize(sizes[from]), status.tag), content(buffer));
    }
  }

  public void earliestPostedReceiveWins() throws Exception {
    List<Buffer> buffers = List.of(empty(1, true), empty(1, true), empty(1, true));
    List<Request> requests = List.of(
        device.irecv(buffers.get(0), ids[me], Device.ANY_TAG, CONTEXT, null),
        device.irecv(buffers.get(1), ids[me], 3, CONTEXT, null),
        device.irecv(buffers.get(2), Device.ANY_SRC, 3, CONTEXT, null));
    for (int i = 0; i < 3; i++) {
      send(me, 3, i);
    }
    for (int i = 2; i >= 0; i--) {
      requests.get(i).iwait();
      expect(new int[] {i}, content(buffers.get(i)));
    }
  }

  /** Rank 1 floods until rank 0 has seen rank 2's one message, so starving would never end. */
  public void floodStarvesNoSender() throws Exception {
    if (me == 1) {
      for (int sent = 0; device.iprobe(ids[0], 0, CONTEXT) == null; sent++) {
        send(0, 0);
        if (sent == 1000) {
          send(2, 0);
        }
      }
      receive(0, 0, 0);
      send(0, 1);
    } else if (me == 2) {
      receive(1, 0, 0);
      send(0, 0);
    } else {
      Status status;
      do {
        status = device.recv(empty(0, false), Device.ANY_SRC, Device.ANY_TAG, CONTEXT);
        if (status.srcID.equals(ids[2].uuid())) {
          send(1, 0);
        }
      } while (status.tag == 0);
    }
  }

  public void threadsSendAndReceiveAtOnce() throws Exception {
    List<Callable<Void>> tasks = new ArrayList<>();
    for (int thread = 0; thread < 8; thread++) {
      int tag = thread / 2;
      boolean receiving = thread % 2 == 0;
      tasks.add(() -> {
        Random sizes = new Random(tag);
        for (int i = 0; i < MESSAGES / 2; i++) {
          int[] values = pattern(nextSize(sizes), i);
          if (receiving) {
            expect(values, receive((me + 2) % 3, tag, values.length));
          } else if (i % 3 == 0) {
            device.issend(filled(values, false), ids[(me + 1) % 3], tag, CONTEXT).iwait();
          } else {
            send((me + 1) % 3, tag, values);
          }
        }
        return null;
      });
    }
    ExecutorService threads = Executors.newCachedThreadPool();
    for (Future<Void> outcome : tasks.stream().map(threads::submit).toList()) {
      outcome.get();
    }
    threads.shutdown();
  }

  private static int nextSize(Random random) {
    return random.nextInt(LONGEST >> random.nextInt(16));
  }
}
