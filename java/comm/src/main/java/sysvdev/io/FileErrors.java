package sysvdev.io;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;

/** Gives the JDK's exceptions their error class and a remedy. */
final class FileErrors {
  /** A disk with less room than this counts as full. */
  private static final long LITTLE_ROOM = 1 << 16;

  /** The JDK tells these apart only by the system's words. */
  private record Kind(ErrorClass errorClass, String remedy, String... words) {}

  private static final Kind FULL =
      new Kind(ErrorClass.NO_SPACE, "free some space, or write to another disk",
          "No space left", "not enough space", "disk is full");

  private static final List<Kind> KINDS =
      List.of(
          FULL,
          new Kind(ErrorClass.QUOTA, "free some space, or ask for a larger quota", "uota"),
          new Kind(ErrorClass.READ_ONLY, "write to another disk", "Read-only", "write protected"),
          new Kind(ErrorClass.ACCESS, "check the file's owner and attributes", "not permitted"),
          new Kind(ErrorClass.FILE_IN_USE, "close it in the other program", "busy", "being used"),
          new Kind(ErrorClass.BAD_FILE, "pass the path of a file",
              "a directory", "too long", "symbolic link", "syntax is incorrect"),
          new Kind(ErrorClass.IO, "use a smaller offset, or raise ulimit -f", "too large"));

  private FileErrors() {}

  /** Describes the failure of an action, such as "write". */
  static MessagingException of(String action, Path path, IOException cause) {
    String why = cause instanceof FileSystemException e ? e.getReason() : cause.getMessage();
    Kind kind;
    if (cause instanceof NoSuchFileException) {
      why = "no such file or folder";
      kind = new Kind(ErrorClass.NO_SUCH_FILE, action.equals("open")
          ? "pass MODE_CREATE for a new file, in a folder that exists and that all hosts share"
          : "check the name, and delete a file on one rank only");
    } else if (cause instanceof FileAlreadyExistsException) {
      why = "it exists";
      kind = new Kind(ErrorClass.FILE_EXISTS, "delete it first, or leave MODE_EXCL out");
    } else if (cause instanceof AccessDeniedException) {
      why = "permission denied";
      kind = new Kind(ErrorClass.ACCESS, "check the permissions of the file and its folder");
    } else {
      kind = kindOf(String.valueOf(why), action, path);
    }
    MessagingException failure =
        new MessagingException(
            kind.errorClass,
            "cannot " + action + " " + path.toAbsolutePath() + ": " + why + "; " + kind.remedy);
    failure.initCause(cause);
    return failure;
  }

  private static Kind kindOf(String why, String action, Path path) {
    for (Kind kind : KINDS) {
      for (String words : kind.words) {
        if (why.contains(words)) {
          return kind;
        }
      }
    }
    // The system may speak another language.
    return action.equals("write") && isFull(path)
        ? FULL
        : new Kind(ErrorClass.IO, "check the disk and the file system");
  }

  private static boolean isFull(Path path) {
    try {
      return Files.getFileStore(path).getUsableSpace() < LITTLE_ROOM;
    } catch (IOException unknown) {
      return false;
    }
  }
}
