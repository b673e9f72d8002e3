package sysvdev.test.sysv;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;
import sysvdev.Segment;
import sysvdev.SysV;
import sysvdev.SysVException;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SegmentTest {
  private final Segment segment = Segment.createTransient(100);
  private final byte[] bytes = {1, 2, 3, 4};

  @AfterEach
  void close() {
    segment.close();
  }

  @Test
  void transientSegmentIsSharedAndGoesWithItsLastAttachment() {
    assertEquals(0600, SysV.shmctlStat(segment.id()).mode());
    segment.write(97, bytes, 1, 3);
    try (Segment other = Segment.attach(segment.id())) {
      segment.close();
      assertEquals(100, other.size());
      other.read(96, bytes, 0, 4);
      assertArrayEquals(new byte[] {0, 2, 3, 4}, bytes);
    }
    assertThrows(SysVException.class, () -> SysV.shmctlStat(segment.id()));
  }

  @Test
  void accessOutsideTheSegmentOrTheArrayThrows() {
    for (long offset : new long[] {-8, 104, Long.MAX_VALUE - 7, Long.MIN_VALUE, 1L << 32}) {
      assertAllThrow(IndexOutOfBoundsException.class, reads(segment, offset));
      assertAllThrow(IndexOutOfBoundsException.class, writes(segment, offset));
    }
    assertAllThrow(IndexOutOfBoundsException.class, List.of(
        () -> segment.getLong(96),
        () -> segment.write(97, bytes, 0, 4),
        () -> segment.read(0, bytes, 1, 4),
        () -> segment.write(0, bytes, 0, -1)));
    assertThrows(NullPointerException.class, () -> segment.read(0, null, 0, 0));
    assertAllThrow(IllegalArgumentException.class,
        List.of(() -> segment.getInt(2), () -> segment.putLong(4, 0)));
  }

  @Test
  void readOnlyAttachmentReadsButNeverWrites() {
    segment.putInt(0, -7);
    try (Segment readOnly = Segment.open(segment.id(), SysV.SHM_RDONLY)) {
      assertAllThrow(IllegalStateException.class, writes(readOnly, 0));
      assertEquals(-7, readOnly.getInt(0));
    }
  }

  @Test
  void closedSegmentThrowsAndLeavesItsSuccessorAlone() {
    segment.close();
    try (Segment successor = Segment.createTransient(100)) {
      assertAllThrow(IllegalStateException.class, reads(segment, 0));
      assertAllThrow(IllegalStateException.class, writes(segment, 0));
      segment.close();
      assertEquals(0, successor.getLong(0));
    }
  }

  @Test
  void closingStopsAnotherThreadsReads() throws Exception {
    byte[] target = new byte[1 << 20];
    for (int round = 0; round < 30; round++) {
      Segment large = Segment.createTransient(target.length);
      CountDownLatch reading = new CountDownLatch(1);
      Executable loop = () -> {
        while (true) {
          large.read(0, target, 0, target.length);
          reading.countDown();
        }
      };
      var reader =
          CompletableFuture.runAsync(() -> assertThrows(IllegalStateException.class, loop));
      reading.await();
      large.close();
      reader.get();
    }
  }

  @Test
  void compareAndSetLosesNoUpdate() {
    IntStream.range(0, 20_000).parallel().forEach(unused -> {
      long seen;
      do {
        seen = segment.getLong(8);
      } while (!segment.compareAndSetLong(8, seen, seen + 1));
    });
    assertFalse(segment.compareAndSetLong(8, 0, 1));
    assertTrue(segment.compareAndSetLong(8, 20_000, 1));
  }

  @Test
  void offsetsPassTwoGibibytes() {
    long last = (5L << 30) - 8;
    try (Segment huge = Segment.createTransient(last + 8)) {
      huge.putLong(last, 42);
      assertEquals(42, huge.getLong(last));
      assertEquals(0, huge.getLong((int) last));
      int most = Integer.MAX_VALUE / 8;
      assertEquals(42, huge.longs(last + 8 - 8L * most, most).get(most - 1));
      assertThrows(IllegalArgumentException.class, () -> huge.longs(0, most + 1));
      assertThrows(IllegalStateException.class, huge::longs);
    }
  }

  @Test
  void viewsShowTheSegmentInTheMachinesOrder() {
    segment.doubles().put(1, 1.5);
    segment.floats(16, 1).put(0, 2.5f);
    segment.longs().put(3, -3);
    segment.ints(28, 2).put(1, 4);
    segment.shorts().put(18, (short) -5);
    segment.chars(38, 1).put(0, 'x');
    ByteBuffer all = segment.bytes();
    assertEquals(List.of(1.5, 2.5f, -3L, 4, (short) -5, 'x'),
        List.of(segment.getDouble(8), all.getFloat(16), segment.getLong(24), segment.getInt(32),
            all.getShort(36), all.getChar(38)));
    assertEquals(List.of(100, 12, 25, 25, 50, 0),
        List.of(all.capacity(), segment.doubles().capacity(), segment.floats().capacity(),
            segment.ints().capacity(), segment.chars().capacity(), segment.bytes(100, 0).limit()));
    assertAllThrow(IndexOutOfBoundsException.class, List.of(
        () -> segment.doubles(96, 1), () -> segment.ints(-4, 1), () -> segment.ints(0, -1)));
    assertThrows(IllegalArgumentException.class, () -> segment.doubles(4, 1));
    try (Segment readOnly = Segment.open(segment.id(), SysV.SHM_RDONLY)) {
      assertEquals(1.5, readOnly.doubles().get(1));
      assertThrows(ReadOnlyBufferException.class, () -> readOnly.doubles().put(1, 0));
    }
  }

  @Test
  void atomicsReturnWhatWasThere() {
    assertEquals(0, segment.getAndSetInt(4, 7));
    assertFalse(segment.compareAndSetInt(4, 0, 1));
    assertTrue(segment.compareAndSetInt(4, 7, 8));
    assertEquals(8, segment.getAndAddInt(4, 1));
    assertEquals(0, segment.getAndSetLong(8, 1L << 40));
    assertEquals(1L << 40, segment.getAndAddLong(8, 1));
    assertEquals(0, segment.getAndAddDouble(16, 0.25));
    assertEquals(List.of(9, (1L << 40) + 1, 0.25),
        List.of(segment.getInt(4), segment.getLong(8), segment.getDouble(16)));
  }

  @Test
  void viewIsHarmlessAfterClosingAndHoldsNoSegment() {
    Segment closed = Segment.createTransient(1 << 20);
    final int id = closed.id();
    final LongBuffer view = closed.longs().put(0, 1).slice();
    closed.close();
    assertThrows(IllegalStateException.class, closed::longs);
    WeakReference<Segment> gone = new WeakReference<>(closed);
    closed = null;
    while (gone.get() != null) {
      System.gc();
    }
    System.gc();
    assertThrows(SysVException.class, () -> SysV.shmctlStat(id));
    try (Segment successor = Segment.createTransient(1 << 20)) {
      assertEquals(0, view.get(0));
      view.put(0, 2);
      assertEquals(0, successor.getLong(0));
    }
  }

  private List<Executable> reads(Segment from, long offset) {
    return List.of(() -> from.getInt(offset), () -> from.getLong(offset),
        () -> from.getDouble(offset), () -> from.read(offset, bytes, 0, 4));
  }

  private List<Executable> writes(Segment to, long offset) {
    return List.of(() -> to.putInt(offset, 1), () -> to.putLong(offset, 1),
        () -> to.putDouble(offset, 1), () -> to.write(offset, bytes, 0, 4),
        () -> to.compareAndSetLong(offset, 0, 1));
  }

  private static void assertAllThrow(Class<? extends Throwable> type, List<Executable> calls) {
    calls.forEach(call -> assertThrows(type, call));
  }
}
