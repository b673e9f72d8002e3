package sysvdev.engine;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Objects;

/** Writes to a descriptor, with the time stamps by which the launcher orders the ranks' lines. */
final class StampedOutput extends OutputStream {
  /** Set while the thread prints a block. */
  private static final ThreadLocal<Block> BLOCK = new ThreadLocal<>();

  private final int fd;
  /** What closes the descriptor, or null if it stays open. */
  private final OutputStream owner;

  StampedOutput(int fd, OutputStream owner) {
    this.fd = fd;
    this.owner = owner;
  }

  /**
   * Prints lines that no other rank's may come between.
   *
   * @param isRepeat whether to keep them from the launcher; the rank's own log still gets them
   */
  static void printBlock(PrintStream stream, String lines, boolean isRepeat) {
    Block block = new Block();
    stream.flush();
    BLOCK.set(block);
    try {
      stream.print(lines);
      stream.flush();
    } finally {
      BLOCK.remove();
    }
    try {
      if (block.size() > 0 && !isRepeat) {
        write(block.fd, block.toByteArray(), 0, block.size(), true);
      }
    } catch (IOException nobodyReads) {
      // A PrintStream would not have thrown either.
    }
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    Block block = BLOCK.get();
    if (block != null && (block.size() == 0 || block.fd == fd)) {
      block.fd = fd;
      block.write(bytes, offset, length);
    } else if (length > 0) {
      write(fd, bytes, offset, length, false);
    }
  }

  private static native void write(int fd, byte[] bytes, int offset, int length, boolean isBlock)
      throws IOException;

  @Override
  public void close() throws IOException {
    if (owner != null) {
      owner.close();
    }
  }

  private static final class Block extends ByteArrayOutputStream {
    private int fd;
  }
}
