package programs.device;

import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import mpjbuf.Buffer;
import mpjbuf.NIOBuffer;
import mpjbuf.Type;
import mpjdev.Status;
import xdev.Device;
import xdev.ProcessID;

/** What arrives is what was sent. */
final class MessageChecks extends Rank {
  MessageChecks(Device device, ProcessID[] ids) {
    super(device, ids);
  }

  public void ranksAgreeOnDistinctIds() throws Exception {
    expect(3L, Arrays.stream(ids).map(ProcessID::uuid).distinct().count());
    int[] digest = Arrays.stream(ids).mapToInt(id -> id.uuid().hashCode()).toArray();
    send((me + 1) % 3, 0, digest);
    expect(digest, receive((me + 2) % 3, 0, 3));
    expect(0, device.getSendOverhead());
    expect(0, device.getRecvOverhead());
  }

  public void everyModeCarriesEverySizeBetweenHeapAndDirectBuffers() throws Exception {
    int tag = 0;
    for (int count : new int[] {0, 1, 12, 13, 250, 5000, 300_001, HUGE}) {
      int[] values = pattern(count, count);
      for (int variant = 0; variant < (count == HUGE ? 4 : 16); variant++) {
        tag++;
        if (me == 0) {
          Buffer buffer = filled(values, (variant & 4) == 0);
          switch (variant & 3) {
            case 0 -> device.send(buffer, ids[1], tag, CONTEXT);
            case 1 -> device.ssend(buffer, ids[1], tag, CONTEXT);
            case 2 -> device.isend(buffer, ids[1], tag, CONTEXT).iwait();
            default -> device.issend(buffer, ids[1], tag, CONTEXT).iwait();
          }
        } else if (me == 1) {
          Buffer buffer = empty(count, (variant & 8) == 0);
          Status status = Integer.bitCount(variant) % 2 == 0
              ? device.recv(buffer, ids[0], tag, CONTEXT)
              : device.irecv(buffer, ids[0], tag, CONTEXT, null).iwait();
          expectStatus(status, 0, tag, Type.INT, count);
          expect(values, content(buffer));
        }
      }
    }
  }

  public void sectionsAndObjectsArriveWhateverThePositionAndLimit() throws Exception {
    Object[] objects = {List.of("a", "b"), null, pattern(300_000, 1)};
    for (boolean withObjects : new boolean[] {false, true}) {
      Buffer buffer = empty(20, me == 0);
      if (me == 0) {
        buffer.putSectionHeader(Type.BYTE);
        buffer.write(new byte[] {1, 2, 3}, 0, 3);
        buffer.putSectionHeader(Type.OBJECT);
        if (withObjects) {
          buffer.write(objects, 0, 3);
        }
        buffer.commit();
      }
      ((NIOBuffer) buffer.getStaticBuffer()).getBuffer().limit(2).position(1);
      if (me == 0) {
        device.send(buffer, ids[1], 0, CONTEXT);
      } else if (me == 1) {
        expectStatus(device.probe(ids[0], 0, CONTEXT), 0, 0, Type.BYTE, 3);
        device.recv(buffer, ids[0], 0, CONTEXT);
        buffer.commit();
        byte[] bytes = new byte[3];
        expect(Type.BYTE, buffer.getSectionHeader());
        buffer.read(bytes, 0, 3);
        expect(new byte[] {1, 2, 3}, bytes);
        expect(Type.OBJECT, buffer.getSectionHeader());
        Object[] arrived = new Object[buffer.getSectionSize()];
        if (withObjects) {
          buffer.read(arrived, 0, 3);
        }
        expect(withObjects ? objects : new Object[0], arrived);
      }
    }
  }

  public void bufferWithNoSectionArrivesEmpty() throws Exception {
    device.send(empty(0, true), ids[me], 0, CONTEXT);
    Buffer buffer = filled(new int[4], true);
    expect(0, device.recv(buffer, ids[me], 0, CONTEXT).numEls);
    expect(0, buffer.getSize());
  }

  public void selfSendsCompleteBeforeTheirReceive() throws Exception {
    for (int count : new int[] {1, 500_000}) {
      send(me, 1, pattern(count, me));
      expect(pattern(count, me), receive(me, 1, count));
    }
  }

  public void ranksThatAllSendFirstComplete() throws Exception {
    send((me + 1) % 3, 0, pattern(HUGE, me));
    expect(pattern(HUGE, (me + 2) % 3), receive((me + 2) % 3, 0, HUGE));
  }

  public void probesDescribeWithoutConsuming() throws Exception {
    Buffer buffer = empty(9, true);
    expect(null, device.iprobe(Device.ANY_SRC, 5, CONTEXT));
    expect(null, device.iprobeAndFetch(Device.ANY_SRC, ids[me], 5, CONTEXT, buffer));
    int from = (me + 2) % 3;
    send(from, 4);
    receive((me + 1) % 3, 4, 0);
    send((me + 1) % 3, 5, pattern(9, 0));
    expectStatus(device.probe(Device.ANY_SRC, Device.ANY_TAG, CONTEXT), from, 5, Type.INT, 9);
    expectStatus(device.iprobe(ids[from], 5, CONTEXT), from, 5, Type.INT, 9);
    expectStatus(device.iprobe(ids[from], ids[me], 5, CONTEXT), from, 5, Type.INT, 9);
    expect(null, device.iprobe(ids[from], ids[from], 5, CONTEXT));
    expect(null, device.iprobe(ids[from], 5, CONTEXT + 1));
    Status fetched = device.iprobeAndFetch(ids[from], ids[me], 5, CONTEXT, buffer);
    expectStatus(fetched, from, 5, Type.INT, 9);
    expect(pattern(9, 0), content(buffer));
    expect(null, device.iprobe(ids[from], 5, CONTEXT));
  }

  public void tooLongMessageFailsAtTheReceiverAlone() throws Exception {
    for (int count : new int[] {11, 1_000_000}) {
      if (me == 0) {
        device.ssend(filled(new int[count], true), ids[1], 1, CONTEXT);
        send(1, 1, new int[count]);
        send(1, 1, 42);
      } else if (me == 1) {
        expectFailure(() -> device.recv(empty(10, true), ids[0], 1, CONTEXT),
            "rank 1: Recv", "from rank 0 with tag 1 is too long", count + " elements");
        expectFailure(device.irecv(empty(10, false), ids[0], 1, CONTEXT, null)::iwait, "too long");
        expect(new int[] {42}, receive(0, 1, 10));
      }
    }
    Buffer withObjects = filled(new int[11], false);
    withObjects.setDynamicBuffer(new byte[1]);
    device.send(withObjects, ids[me], 2, CONTEXT);
    expectFailure(() -> device.recv(empty(10, true), ids[me], 2, CONTEXT), "too long");
  }

  public void badArgumentsThrow() throws Exception {
    Buffer buffer = filled(new int[1], true);
    ProcessID stranger = new ProcessID(UUID.randomUUID());
    expectFailure(() -> device.send(buffer, stranger, 0, 0), "no rank has the id");
    expectFailure(() -> device.isend(buffer, Device.ANY_SRC, 0, 0), "no rank has the id");
    expectFailure(() -> device.recv(buffer, null, 0, 0), "no rank has the id null");
    expectFailure(() -> device.recv(null, ids[0], 0, 0), "no NIOBuffer");
    buffer.setSize(1 << 30);
    expectFailure(() -> device.send(buffer, ids[0], 0, 0), "claims 1073741824 bytes");
  }
}
