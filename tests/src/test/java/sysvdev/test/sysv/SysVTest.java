package sysvdev.test.sysv;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static sysvdev.SysV.IPC_CREAT;
import static sysvdev.SysV.IPC_EXCL;
import static sysvdev.SysV.IPC_PRIVATE;
import static sysvdev.SysVException.EACCES;
import static sysvdev.SysVException.EEXIST;
import static sysvdev.SysVException.EINVAL;
import static sysvdev.SysVException.ENOENT;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import programs.sysv.CreateSegments;
import sysvdev.Segment;
import sysvdev.SysV;
import sysvdev.SysVException;
import sysvdev.test.Command;
import sysvdev.test.Front;
import sysvdev.test.Installation;

/** The four calls, against the real kernel. */
class SysVTest {
  private static final int PID = (int) ProcessHandle.current().pid();
  private static final int KEY = 0x5a000000 + PID;

  private final int id = SysV.shmget(KEY, 1000, IPC_CREAT | IPC_EXCL | 0600);

  @AfterEach
  void removeSegment() {
    SysV.shmctlRemove(id);
  }

  @Test
  void keyFindsItsSegment() {
    assertEquals(id, SysV.shmget(KEY, 0, 0));
    assertEquals(id, SysV.shmget(KEY, 1000, IPC_CREAT | 0600));
    assertFails(EEXIST, "size=1000, flags=03600) failed with EEXIST (errno 17)",
        () -> SysV.shmget(KEY, 1000, IPC_CREAT | IPC_EXCL | 0600));
    assertFails(EINVAL, "is smaller", () -> SysV.shmget(KEY, 1001, 0));
    assertFails(ENOENT, "IPC_CREAT", () -> SysV.shmget(~KEY, 1, 0));
  }

  @Test
  void statusFollowsAttachmentsAndChanges() throws Exception {
    int uid = (Integer) Files.getAttribute(Path.of("/proc/self"), "unix:uid");
    int gid = (Integer) Files.getAttribute(Path.of("/proc/self"), "unix:gid");
    long created = SysV.shmctlStat(id).changeTime();
    assertEquals(Instant.now().getEpochSecond(), created, 600);
    assertEquals(
        new SysV.Status(KEY, uid, gid, uid, gid, 0600, false, 1000, 0, 0, created, PID, 0, 0),
        SysV.shmctlStat(id));

    long address = SysV.shmat(id, SysV.SHM_RDONLY);
    SysV.Status attached = SysV.shmctlStat(id);
    SysV.shmdt(address);
    assertEquals(1, attached.attachments());
    assertEquals(PID, attached.lastPid());
    assertTrue(attached.attachTime() >= created && attached.detachTime() == 0);
    assertEquals(0, SysV.shmctlStat(id).attachments());

    SysV.shmctlSet(id, uid, gid, 0640);
    assertEquals(0640, SysV.shmctlStat(id).mode());
    assertFails(EACCES, "mode 0640", () -> Segment.attach(id));
    assertEquals(0, SysV.shmctlStat(id).attachments());
  }

  @Test
  void removedSegmentLastsUntilItsLastDetach() {
    int other = SysV.shmget(IPC_PRIVATE, 1, 0600);
    long address = SysV.shmat(other, 0);
    SysV.shmctlRemove(other);
    assertTrue(SysV.shmctlStat(other).removed());
    SysV.shmdt(address);
    assertFails(EINVAL, "IPC_STAT) failed", () -> SysV.shmctlStat(other));
  }

  @Test
  void misuseThrows() {
    long address = SysV.shmat(id, 0);
    assertFails(EINVAL, "shmdt(address=0x", () -> SysV.shmdt(address + 4096));
    SysV.shmdt(address);
    for (long stale : new long[] {address, 0, -1, 0x1000}) {
      assertFails(EINVAL, "already detached", () -> SysV.shmdt(stale));
    }
    int remap = 040000;
    int hugePages = 04000;
    assertFails(EINVAL, "flags=040000", () -> SysV.shmat(id, remap));
    assertFails(EINVAL, "only IPC_CREAT", () -> SysV.shmget(IPC_PRIVATE, 1, hugePages | 0600));
    assertFails(EINVAL, "negative", () -> SysV.shmget(IPC_PRIVATE, -1, 0600));
    assertFails(EINVAL, "one byte", () -> Segment.createTransient(0));
    assertFails(EINVAL, "shmat(id=-1", () -> SysV.shmat(-1, 0));
    assertFails(EINVAL, "IPC_RMID", () -> SysV.shmctlRemove(-1));
    assertFails(EINVAL, "0777", () -> SysV.shmctlSet(id, 0, 0, 01600));
    assertFails(EINVAL, "no such user", () -> SysV.shmctlSet(id, -1, -1, 0600));
  }

  @Test
  void sharesSegmentWithC(@TempDir Path folder) {
    Path program = folder.resolve("share");
    Command.of("cc", "-Wall", "-Wextra", "-Werror", "-o", program,
        Installation.ROOT.resolve("tests/src/test/c/share.c")).run().assertSuccess();
    try (Segment segment = Segment.open(id, 0)) {
      byte[] text = "from Java".getBytes(US_ASCII);
      segment.putLong(8, 1L << 40);
      segment.putDouble(16, 1.25);
      segment.write(24, text, 0, text.length);
      segment.putInt(0, 1);
      Command.of(program, KEY).run().assertSuccess().assertOut("1 1099511627776 1.25 from Java\n");
      assertEquals(2, segment.getInt(0));
      assertEquals(-1L << 41, segment.getLong(8));
      assertEquals(2.5, segment.getDouble(16));
      segment.read(24, text, 0, 6);
      assertEquals("from C", new String(text, 0, 6, US_ASCII));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "shmmax=65536, 65536, 65537, EINVAL, kernel.shmmax=65537`",
    "shmmni=1,     1,     1,     ENOSPC, kernel.shmmni=4096`",
    "shmall=2,     1,     1048576, ENOSPC, kernel.shmall=18446744073692774399`",
  })
  void refusalNamesTheSetting(String setting, long fits, long over, String errno, String remedy) {
    String classPath = Installation.classPath(Front.BUNDLED, Installation.PROGRAMS);
    var lines = Command.java("-cp", classPath, CreateSegments.class.getName(), fits, over)
        .inIpcNamespace(setting).run().assertSuccess()
        .assertOut("limit true: shmget(", "size=" + over, errno, "sysctl -w " + remedy).lines();
    assertTrue(lines.get(1).matches(".*" + setting + "\\b.*"), lines.get(1));
  }

  private static void assertFails(int errno, String part, Executable call) {
    SysVException failure = assertThrows(SysVException.class, call);
    assertEquals(errno, failure.errno(), failure.getMessage());
    assertTrue(failure.getMessage().contains(part), failure.getMessage());
    assertFalse(failure.isLimit());
  }
}
