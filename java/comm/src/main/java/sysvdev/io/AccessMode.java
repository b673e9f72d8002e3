package sysvdev.io;

import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;

/** How a file is opened: a set of these flags, which have Open MPI's values. */
public record AccessMode(int flags) {
  public static final int CREATE = 1;
  public static final int RDONLY = 2;
  public static final int WRONLY = 4;
  public static final int RDWR = 8;
  public static final int DELETE_ON_CLOSE = 16;
  public static final int UNIQUE_OPEN = 32;
  public static final int EXCL = 64;
  public static final int APPEND = 128;
  public static final int SEQUENTIAL = 256;

  boolean has(int anyOf) {
    return (flags & anyOf) != 0;
  }

  /** Throws unless the flags go together. */
  void check() {
    if (flags < 0 || flags >= 2 * SEQUENTIAL) {
      throw refused("combine only the MODE_ flags of files");
    } else if (Integer.bitCount(flags & (RDONLY | WRONLY | RDWR)) != 1) {
      throw refused("include exactly one of MODE_RDONLY, MODE_WRONLY and MODE_RDWR");
    } else if (has(RDONLY) && has(CREATE | EXCL)) {
      throw refused("leave MODE_CREATE and MODE_EXCL out, or open the file for writing");
    } else if (has(RDWR) && has(SEQUENTIAL)) {
      throw refused("combine MODE_SEQUENTIAL with MODE_RDONLY or MODE_WRONLY");
    }
  }

  private MessagingException refused(String remedy) {
    return new MessagingException(ErrorClass.AMODE, "the access mode is " + flags + "; " + remedy);
  }

  /** Throws unless the file may be written, or else read. */
  void checkAllows(boolean writing) {
    if (has(writing ? RDONLY : WRONLY)) {
      throw new MessagingException(
          writing ? ErrorClass.READ_ONLY : ErrorClass.ACCESS,
          "the file is open with " + (writing ? "MODE_RDONLY" : "MODE_WRONLY")
              + "; open it with MODE_RDWR");
    }
  }

  /** Throws if the file has nothing but its shared pointer. */
  void checkSeekable() {
    if (has(SEQUENTIAL)) {
      throw new MessagingException(
          ErrorClass.UNSUPPORTED_OPERATION,
          "the file is open with MODE_SEQUENTIAL; use only the shared and ordered reads and"
              + " writes, or open it without that flag");
    }
  }
}
